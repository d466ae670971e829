package cbc.runs

import java.nio.file.Path

enum class Outcome {
    RUNNING,
    PASSED,
    FAILED,
    WARNED,
    IDLE,
    VERIFIED,
    FALSIFIED,
    TIMED_OUT,
    UNPROVEN,
}

/** Lines count from 0. */
data class Place(val file: Path, val line: Int)

data class Node(
    val label: String,
    val description: String,
    val outcome: Outcome,
    val children: List<Node> = emptyList(),
    val place: Place? = null,
)

data class Badge(val place: Place, val verdict: Outcome, val title: String)

/** A run as far as it has come. `applicable` is its id, if it has a verified change that is not in the person's files. */
data class Snapshot(val tree: Node, val badges: List<Badge> = emptyList(), val applicable: String? = null)
