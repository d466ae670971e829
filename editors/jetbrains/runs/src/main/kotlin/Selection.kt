package cbc.runs

private const val DEFAULT_GOAL = "Fix what is wrong in the selected code, or do what its comments ask for."
private const val MAX_CODE_CHARS = 20_000

/** Lines count from 0, and the last is included. */
data class Selection(val path: String, val lines: IntRange, val code: String) {
    /** The arguments of `cbc solve`. What a person typed is never taken for a flag. */
    fun arguments(wish: String): List<String> {
        val shown = code.take(MAX_CODE_CHARS).trimEnd()
        val longest = Regex("`+").findAll(shown).maxOfOrNull { it.value.length } ?: 0
        val fence = "`".repeat(maxOf(longest + 1, 3))
        val place = "$path, lines ${lines.first + 1} to ${lines.last + 1}"
        return listOf("--", "${wish.trim().ifEmpty { DEFAULT_GOAL }}\n\nThe selection is $place:\n\n$fence\n$shown\n$fence")
    }
}
