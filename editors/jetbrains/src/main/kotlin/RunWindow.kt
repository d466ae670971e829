package cbc.plugin

import com.intellij.openapi.actionSystem.ActionManager
import com.intellij.openapi.project.DumbAware
import com.intellij.openapi.project.Project
import com.intellij.openapi.wm.ToolWindow
import com.intellij.openapi.wm.ToolWindowFactory
import com.intellij.ui.components.JBScrollPane
import com.intellij.ui.content.ContentFactory

class RunWindow : ToolWindowFactory, DumbAware {
    override fun createToolWindowContent(project: Project, toolWindow: ToolWindow) {
        val tree = project.getService(Runs::class.java).tree.component
        toolWindow.contentManager.addContent(ContentFactory.getInstance().createContent(JBScrollPane(tree), null, false))
        toolWindow.setTitleActions(listOf("cbc.verify", "cbc.apply").map(ActionManager.getInstance()::getAction))
    }
}
