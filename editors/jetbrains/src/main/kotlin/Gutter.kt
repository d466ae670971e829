package cbc.plugin

import cbc.runs.Badge
import com.intellij.openapi.Disposable
import com.intellij.openapi.editor.EditorFactory
import com.intellij.openapi.editor.event.DocumentEvent
import com.intellij.openapi.editor.event.DocumentListener
import com.intellij.openapi.editor.impl.DocumentMarkupModel
import com.intellij.openapi.editor.markup.GutterIconRenderer
import com.intellij.openapi.editor.markup.HighlighterLayer
import com.intellij.openapi.editor.markup.RangeHighlighter
import com.intellij.openapi.editor.markup.TextAttributes
import com.intellij.openapi.fileEditor.FileDocumentManager
import com.intellij.openapi.project.Project
import com.intellij.openapi.util.text.StringUtil
import com.intellij.openapi.vfs.LocalFileSystem

/** Draws a run's badges, until a file of the project is edited: a verdict speaks of one tree. */
class Gutter(private val project: Project, parent: Disposable) {
    private var drawn = emptyList<RangeHighlighter>()
    private var isStale = false

    init {
        val listener =
            object : DocumentListener {
                override fun documentChanged(event: DocumentEvent) {
                    val path = FileDocumentManager.getInstance().getFile(event.document)?.path ?: return
                    if (!path.startsWith("${project.basePath}/")) return
                    isStale = true
                    show(emptyList())
                }
            }
        EditorFactory.getInstance().eventMulticaster.addDocumentListener(listener, parent)
    }

    /** For a new run. */
    fun reset() {
        isStale = false
    }

    fun show(badges: List<Badge>) {
        drawn.forEach { it.dispose() }
        drawn = if (isStale) emptyList() else badges.mapNotNull(::draw)
    }

    private fun draw(badge: Badge): RangeHighlighter? {
        val file = LocalFileSystem.getInstance().findFileByPath(badge.place.file.toString()) ?: return null
        val document = FileDocumentManager.getInstance().getDocument(file) ?: return null
        if (badge.place.line >= document.lineCount) return null
        val noColours: TextAttributes? = null
        return DocumentMarkupModel.forDocument(document, project, true)
            .addLineHighlighter(badge.place.line, HighlighterLayer.ADDITIONAL_SYNTAX, noColours)
            .apply { gutterIconRenderer = Mark(badge) }
    }

    private data class Mark(val badge: Badge) : GutterIconRenderer() {
        override fun getIcon() = iconOf(badge.verdict)

        override fun getTooltipText() = StringUtil.escapeXmlEntities(badge.title)
    }
}
