package cbc.runs

import java.io.IOException
import java.nio.file.Path
import java.util.concurrent.CompletableFuture
import java.util.concurrent.TimeUnit
import kotlin.concurrent.thread

/** What an ended process left: its exit code (null if it never started), and its standard error. */
data class Ending(val code: Int?, val complaint: String)

/** The cbc program, in one project. Each call blocks until its process has ended. */
class Cbc(private val program: String, private val folder: Path, private val environment: Map<String, String>) {
    /** Runs `verify` or `solve`, and shows the run after each event. `isCancelled` is asked ten times a second. */
    fun follow(command: String, arguments: List<String>, isCancelled: () -> Boolean, show: (Snapshot) -> Unit): Ending {
        val run = Run("cbc $command")
        show(run.snapshot())
        val ending =
            call(listOf(command, "--stream") + arguments, isCancelled) { line ->
                Event.parse(line)?.let {
                    run.take(it)
                    show(run.snapshot())
                }
            }
        run.end(ending.complaint)
        show(run.snapshot())
        return ending
    }

    fun apply(runId: String): Ending = call(listOf("apply", runId), { false }) {}

    private fun call(arguments: List<String>, isCancelled: () -> Boolean, onLine: (String) -> Unit): Ending {
        val builder = ProcessBuilder(listOf(located()) + arguments).directory(folder.toFile())
        builder.environment().apply { clear() }.putAll(environment)
        val process =
            try {
                builder.start()
            } catch (error: IOException) {
                return Ending(null, "${error.message}. Install cbc, and put it on PATH.")
            }
        process.outputStream.close()
        val complaint = CompletableFuture<String>()
        thread(isDaemon = true) { complaint.complete(process.errorStream.reader().readText().trim()) }
        val reader = thread(isDaemon = true) { process.inputStream.reader().forEachLine(onLine) }
        while (!process.waitFor(100, TimeUnit.MILLISECONDS)) {
            if (!isCancelled()) continue
            // Unlike the process's own destroy, this leaves its pipes open while cbc ends its checks and says so.
            process.toHandle().destroy()
            process.waitFor()
        }
        reader.join()
        return Ending(process.exitValue(), complaint.get())
    }

    /** The JVM would search its own PATH, which lacks what a login shell adds when an IDE is started from the desktop. */
    private fun located(): String =
        environment["PATH"].orEmpty().split(':')
            .filter { it.startsWith("/") }
            .map { Path.of(it).resolve(program).toFile() }
            .find { it.isFile && it.canExecute() }
            ?.path ?: program
}
