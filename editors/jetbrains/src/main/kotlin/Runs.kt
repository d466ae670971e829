package cbc.plugin

import cbc.runs.Cbc
import cbc.runs.Snapshot
import com.intellij.openapi.Disposable
import com.intellij.openapi.application.ApplicationManager
import com.intellij.openapi.components.Service
import com.intellij.openapi.fileEditor.FileDocumentManager
import com.intellij.openapi.progress.ProgressIndicator
import com.intellij.openapi.progress.Task
import com.intellij.openapi.project.Project
import com.intellij.openapi.ui.Messages
import com.intellij.openapi.util.text.StringUtil
import com.intellij.openapi.vfs.LocalFileSystem
import com.intellij.openapi.wm.ToolWindowManager
import com.intellij.util.EnvironmentUtil
import java.nio.file.Path

/** A project's one run at a time. Its state belongs to the UI thread. */
@Service(Service.Level.PROJECT)
class Runs(private val project: Project) : Disposable {
    val tree = RunTree(project)
    private val gutter = Gutter(project, this)

    @Volatile var isBusy = false
        private set

    @Volatile var applicable: String? = null
        private set

    fun start(command: String, arguments: List<String>) {
        ToolWindowManager.getInstance(project).getToolWindow("CBC")?.show(null)
        gutter.reset()
        inBackground("cbc $command") { cbc, indicator ->
            cbc.follow(command, arguments, { indicator.isCanceled || project.isDisposed }) { onUi { show(it) } }
        }
    }

    fun apply() {
        val runId = applicable ?: return
        inBackground("cbc apply") { cbc, _ ->
            val (code, complaint) = cbc.apply(runId)
            onUi {
                if (code == 0) applicable = null
                else Messages.showErrorDialog(project, StringUtil.escapeXmlEntities(complaint), "CBC")
                project.basePath?.let(LocalFileSystem.getInstance()::findFileByPath)?.refresh(true, true)
            }
        }
    }

    override fun dispose() = Unit

    private fun show(snapshot: Snapshot) {
        applicable = snapshot.applicable
        tree.show(snapshot.tree)
        gutter.show(snapshot.badges)
    }

    private fun inBackground(title: String, work: (Cbc, ProgressIndicator) -> Unit) {
        val cbc = Cbc("cbc", Path.of(project.basePath ?: return), EnvironmentUtil.getEnvironmentMap())
        // cbc judges what is on the disk.
        FileDocumentManager.getInstance().saveAllDocuments()
        isBusy = true
        object : Task.Backgroundable(project, title, true) {
            override fun run(indicator: ProgressIndicator) = work(cbc, indicator)

            override fun onFinished() {
                isBusy = false
            }
        }.queue()
    }

    private fun onUi(work: () -> Unit) = ApplicationManager.getApplication().invokeLater(work, project.disposed)
}
