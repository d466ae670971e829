package cbc.runs

import java.io.File
import org.junit.Assert.assertEquals
import org.junit.Assert.assertNull
import org.junit.Assert.assertTrue
import org.junit.Before
import org.junit.Rule
import org.junit.Test
import org.junit.rules.TemporaryFolder

/** Against the real cbc of this checkout, with a scripted agent. */
class CbcTest {
    @get:Rule val scratch = TemporaryFolder()
    private val checkout = File("../../..").canonicalFile
    private val example = checkout.resolve("examples/shipping_quote")
    private val replay = listOf("--agent", "replay", "--reviewer", "none", "--replay-file", "$example/replay.json")
    private val selection = Selection("src/quote.js", 0..2, "```")
    private val seen = mutableListOf<Snapshot>()
    private lateinit var project: File

    @Before
    fun copyExample() {
        project = scratch.newFolder("a project").canonicalFile
        example.resolve("workspace").copyRecursively(project)
    }

    private fun cbc(program: String = "cbc.js"): Cbc {
        val path = "$checkout/bin:${System.getenv("PATH")}"
        val environment = mapOf("PATH" to path, "HOME" to "${scratch.root}/home", "CBC_HOME" to "${scratch.root}/store")
        return Cbc(program, project.toPath(), environment)
    }

    private fun solve(flags: List<String>, isCancelled: () -> Boolean = { false }) =
        cbc().follow("solve", replay + flags + selection.arguments("--round up"), isCancelled, seen::add)

    private fun Node.all(): List<Node> = listOf(this) + children.flatMap { it.all() }

    private fun Node.outline() = children.map { "${it.label} ${it.outcome}" }

    @Test
    fun `draws a refuted attempt and a verified one, live, and applies the change`() {
        val source = project.resolve("src/quote.js")
        val before = source.readText()
        assertEquals(0, solve(emptyList()).code)

        val (tree, badges, applicable) = seen.last()
        assertEquals("--round up", tree.label)
        assertEquals(listOf("Baseline IDLE", "Attempt 1 FALSIFIED", "Attempt 2 VERIFIED"), tree.outline())
        val refuted = tree.children[1].children
        assertTrue(refuted.any { it.outcome == Outcome.FAILED && "failed" in it.description })
        assertEquals(project.resolve("test/quote.test.js").toPath(), refuted.last().children.first().place?.file)
        assertTrue(seen.any { it.tree.children.getOrNull(1)?.children?.firstOrNull()?.outcome == Outcome.RUNNING })
        assertEquals(listOf(source.toPath() to Outcome.VERIFIED), badges.map { it.place.file to it.verdict })

        assertEquals(before, source.readText())
        assertEquals(0, cbc().apply(applicable!!).code)
        assertTrue(before != source.readText())
    }

    @Test
    fun `draws each candidate of an attempt`() {
        solve(listOf("--controller", "gearbox", "--candidates", "2", "--retry-budget", "1"))
        assertEquals(listOf("Candidate 1 FALSIFIED", "Candidate 2 FALSIFIED"), seen.last().tree.children[1].outline())
        assertNull(seen.last().applicable)
    }

    @Test
    fun `a cancelled run says so, and leaves nothing at work`() {
        val ending = solve(listOf("--verify", "sleep 86397")) { seen.size > 2 }
        assertEquals(130, ending.code)
        assertEquals("cancelled", seen.last().tree.description)
        assertTrue(seen.last().tree.all().none { it.outcome == Outcome.RUNNING })
    }

    @Test
    fun `shows why no run began`() {
        assertEquals(2, cbc().follow("verify", emptyList(), { false }, seen::add).code)
        assertTrue("not in a git repository" in seen.last().tree.description)
        assertNull(cbc("no-such-cbc").follow("verify", emptyList(), { false }, seen::add).code)
        assertTrue("Install cbc" in seen.last().tree.description)
    }

    @Test
    fun `skips what is no event, and keeps selected code inside its fence`() {
        for (line in listOf("", "Now using node v20", "[]", "{\"type\":", "{}")) assertNull(Event.parse(line))
        assertTrue(selection.arguments(" ").last().endsWith("lines 1 to 3:\n\n````\n```\n````"))
    }
}
