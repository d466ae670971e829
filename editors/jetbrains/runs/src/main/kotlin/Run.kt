package cbc.runs

import java.nio.file.Path

/** Turns a run's events, in order, into its Attempt, Check and Verdict tree. */
class Run(private var title: String) {
    private class Lane {
        var agent = ""
        var changed = emptyList<String>()
        var verification: Event? = null

        /** What each check was last run for. */
        val purposes = linkedMapOf<String, String>()
    }

    private class Attempt {
        val lanes = sortedMapOf<Int, Lane>()
        var selected: Int? = null
        val chosen: Lane?
            get() = selected?.let(lanes::get) ?: lanes.values.singleOrNull()
    }

    private val attempts = sortedMapOf<Int, Attempt>()
    private var id: String? = null
    private var root = Path.of("")
    private var isAdvisory = false
    private var state = "running"

    fun take(event: Event) {
        when (event.text("type")) {
            "run_started" -> start(event)
            "attempt_started" -> laneOf(event).agent = event.text("agent").orEmpty()
            "candidate_committed" -> laneOf(event).changed = keptFilesIn(event)
            "check_started",
            "check_finished" -> laneOf(event).purposes[event.text("name").orEmpty()] = event.text("purpose").orEmpty()
            "verdict_reached" -> laneOf(event).verification = event.part("verification")
            "candidate_selected" -> attemptOf(event).selected = event.number("lane")
            "run_settled",
            "run_suspended" -> state = event.text("state").orEmpty()
            "run_interrupted" -> state = "cancelled"
        }
    }

    /** The process is gone. `complaint` is what it said, if it failed. */
    fun end(complaint: String) {
        if (state == "running") state = complaint.ifBlank { "ended with no verdict" }
    }

    fun snapshot(): Snapshot {
        val last = attempts.values.lastOrNull()?.chosen
        val verdict = verdictOf(last)
        val outcome = if (state == "running") Outcome.RUNNING else verdict ?: Outcome.WARNED
        val standing = if (isAdvisory && verdict != null) verdict.name else state
        val isApplicable = !isAdvisory && verdict == Outcome.VERIFIED && state in setOf("completed", "waiting_human")
        return Snapshot(
            Node(title, standing, outcome, attempts.map { (number, attempt) -> attemptNode(number, attempt) }),
            if (last != null && verdict != null) badgesOf(last, verdict) else emptyList(),
            id.takeIf { isApplicable },
        )
    }

    private fun start(event: Event) {
        val contract = event.part("contract") ?: return
        id = event.text("run_id")
        title = contract.text("title") ?: title
        root = Path.of(contract.text("repository").orEmpty())
        isAdvisory = contract.text("advisory") == "true"
    }

    private fun attemptOf(event: Event) = attempts.getOrPut(event.number("attempt") ?: 0, ::Attempt)

    private fun laneOf(event: Event) = attemptOf(event).lanes.getOrPut(event.number("lane") ?: 1, ::Lane)

    private fun keptFilesIn(event: Event): List<String> =
        event.part("candidate")?.parts("changes").orEmpty()
            .filter { it.text("status") != "deleted" }
            .mapNotNull { it.text("path") }

    private fun verdictOf(lane: Lane?): Outcome? = Outcome.entries.find { it.name == lane?.verification?.text("status") }

    private fun attemptNode(number: Int, attempt: Attempt): Node {
        val pending = if (state == "running" && number == attempts.lastKey()) Outcome.RUNNING else Outcome.IDLE
        val only = attempt.lanes.values.singleOrNull()
        val children =
            only?.let { laneNodes(it, pending) }
                ?: attempt.lanes.map { (index, lane) ->
                    val description = if (index == attempt.selected) "${lane.agent}, selected" else lane.agent
                    Node("Candidate $index", description, verdictOf(lane) ?: pending, laneNodes(lane, pending))
                }
        val agent = only?.agent?.takeUnless { isAdvisory }.orEmpty()
        return Node(if (number == 0) "Baseline" else "Attempt $number", agent, verdictOf(attempt.chosen) ?: pending, children)
    }

    /** Some runs of a check are meant to fail, so only the verdict says how it went. */
    private fun laneNodes(lane: Lane, pending: Outcome): List<Node> {
        val verification = lane.verification ?: return lane.purposes.map { (name, purpose) -> Node(name, purpose, pending) }
        val checks = verification.parts("checks").filter { it.text("status") != "skipped" }.map(::checkNode)
        val findings = verification.parts("findings").map(::findingNode)
        val status = verification.text("status").orEmpty()
        return checks + Node(status, verification.text("summary").orEmpty(), verdictOf(lane) ?: Outcome.WARNED, findings)
    }

    private fun checkNode(check: Event): Node {
        val status = check.text("status").orEmpty()
        val counts =
            listOf("passed", "failed", "skipped").mapNotNull { kind ->
                check.part("tests")?.number(kind)?.takeIf { it > 0 }?.let { "$it $kind" }
            }
        val outcome = mapOf("passed" to Outcome.PASSED, "failed" to Outcome.FAILED)[status] ?: Outcome.WARNED
        return Node(check.text("name").orEmpty(), counts.joinToString().ifEmpty { status.replace('_', ' ') }, outcome)
    }

    private fun findingNode(finding: Event): Node {
        val outcome =
            when (finding.text("effect")) {
                "note" -> Outcome.IDLE
                "risk_high",
                "risk_medium" -> Outcome.WARNED
                else -> Outcome.FAILED
            }
        val place = finding.text("path")?.let { Place(root.resolve(it), (finding.number("line") ?: 1) - 1) }
        return Node(finding.text("rule").orEmpty(), finding.text("message").orEmpty(), outcome, place = place)
    }

    private fun badgesOf(lane: Lane, verdict: Outcome): List<Badge> {
        val subject = if (isAdvisory) "" else ", for the agent's change to this file"
        val title = "$verdict$subject: ${lane.verification?.text("summary")}"
        return lane.changed.map { Badge(Place(root.resolve(it), 0), verdict, title) }
    }
}
