package cbc.plugin

import cbc.runs.Selection
import com.intellij.openapi.actionSystem.ActionUpdateThread
import com.intellij.openapi.actionSystem.AnActionEvent
import com.intellij.openapi.actionSystem.CommonDataKeys
import com.intellij.openapi.project.DumbAwareAction
import com.intellij.openapi.ui.Messages
import java.io.File

abstract class RunAction : DumbAwareAction() {
    protected fun runsOf(event: AnActionEvent): Runs? = event.project?.getService(Runs::class.java)

    protected open fun isPossible(event: AnActionEvent) = true

    override fun getActionUpdateThread() = ActionUpdateThread.EDT

    override fun update(event: AnActionEvent) {
        event.presentation.isEnabled = runsOf(event)?.isBusy == false && isPossible(event)
    }
}

class Verify : RunAction() {
    override fun actionPerformed(event: AnActionEvent) {
        runsOf(event)?.start("verify", emptyList())
    }
}

class Apply : RunAction() {
    override fun isPossible(event: AnActionEvent) = runsOf(event)?.applicable != null

    override fun actionPerformed(event: AnActionEvent) {
        runsOf(event)?.apply()
    }
}

class SolveSelection : RunAction() {
    override fun isPossible(event: AnActionEvent) =
        event.getData(CommonDataKeys.EDITOR)?.selectionModel?.hasSelection() == true

    override fun actionPerformed(event: AnActionEvent) {
        val project = event.project ?: return
        val editor = event.getData(CommonDataKeys.EDITOR) ?: return
        val file = event.getData(CommonDataKeys.VIRTUAL_FILE) ?: return
        val selected = editor.selectionModel
        val code = selected.selectedText ?: return
        val path = File(file.path).relativeToOrSelf(File(project.basePath ?: return)).path
        val lines = with(editor.document) { getLineNumber(selected.selectionStart)..getLineNumber(selected.selectionEnd - 1) }
        val question = "What should change? Leave it empty to have what is wrong there fixed."
        val wish = Messages.showInputDialog(project, question, "Run CBC on Selection", null) ?: return
        runsOf(event)?.start("solve", Selection(path, lines, code).arguments(wish))
    }
}
