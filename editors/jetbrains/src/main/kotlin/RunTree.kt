package cbc.plugin

import cbc.runs.Node
import cbc.runs.Outcome
import com.intellij.icons.AllIcons
import com.intellij.openapi.fileEditor.OpenFileDescriptor
import com.intellij.openapi.project.Project
import com.intellij.openapi.vfs.LocalFileSystem
import com.intellij.ui.ColoredTreeCellRenderer
import com.intellij.ui.SimpleTextAttributes
import com.intellij.ui.treeStructure.Tree
import com.intellij.util.ui.tree.TreeUtil
import javax.swing.Icon
import javax.swing.JTree
import javax.swing.tree.DefaultMutableTreeNode
import javax.swing.tree.DefaultTreeModel

fun iconOf(outcome: Outcome): Icon =
    when (outcome) {
        Outcome.RUNNING -> AllIcons.Actions.Execute
        Outcome.PASSED, Outcome.VERIFIED -> AllIcons.RunConfigurations.TestPassed
        Outcome.FAILED, Outcome.FALSIFIED -> AllIcons.RunConfigurations.TestError
        Outcome.WARNED -> AllIcons.General.Warning
        Outcome.TIMED_OUT -> AllIcons.RunConfigurations.TestTerminated
        Outcome.UNPROVEN -> AllIcons.RunConfigurations.TestUnknown
        Outcome.IDLE -> AllIcons.RunConfigurations.TestNotRan
    }

/** Draws a run. Selecting a finding opens its place. */
class RunTree(private val project: Project) {
    private val model = DefaultTreeModel(null)

    val component =
        Tree(model).apply {
            cellRenderer = Renderer()
            addTreeSelectionListener { open(lastSelectedPathComponent) }
        }

    fun show(run: Node) {
        model.setRoot(branchOf(run))
        TreeUtil.expandAll(component)
    }

    private fun branchOf(node: Node): DefaultMutableTreeNode =
        DefaultMutableTreeNode(node).apply { node.children.forEach { add(branchOf(it)) } }

    private fun open(branch: Any?) {
        val place = nodeOf(branch)?.place ?: return
        val file = LocalFileSystem.getInstance().findFileByPath(place.file.toString()) ?: return
        OpenFileDescriptor(project, file, place.line, 0).navigate(false)
    }

    private class Renderer : ColoredTreeCellRenderer() {
        override fun customizeCellRenderer(
            tree: JTree,
            value: Any?,
            selected: Boolean,
            expanded: Boolean,
            leaf: Boolean,
            row: Int,
            hasFocus: Boolean,
        ) {
            val node = nodeOf(value) ?: return
            icon = iconOf(node.outcome)
            append(node.label)
            append("  ${node.description.replace('\n', ' ')}", SimpleTextAttributes.GRAYED_ATTRIBUTES)
        }
    }
}

private fun nodeOf(branch: Any?) = (branch as? DefaultMutableTreeNode)?.userObject as? Node
