"""Lays out HTML on the numbered A4 pages of a PDF file."""

from collections.abc import Mapping

from PySide6.QtCore import QBuffer, QEventLoop, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QPageLayout,
    QPageSize,
    QPainter,
    QPdfWriter,
    QTextCursor,
    QTextDocument,
    QTextFormat,
)

from workbench.features.lessons.wording import filled
from workbench.figures.theme import LIGHT

WIDTH = 660  # of the text, in the pixels that the HTML counts in
_FOOT = 30
_MARGINS = QMarginsF(18, 16, 18, 12)  # millimetres


def paged(
    text: str, *, title: str, owner: str, page_words: str, attachments: Mapping[str, bytes]
) -> bytes:
    """Lay out HTML on A4 pages, and return the bytes of the PDF file.

    Args:
        text: the HTML.
        title: the document's title.
        owner: what stands at the foot of each page, beside its number.
        page_words: the words for that number, as in `Wording.page`.
        attachments: the files that it carries inside it, by name.
    """
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(title)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(_MARGINS, QPageLayout.Unit.Millimeter)
    for name, content in attachments.items():
        writer.addFileAttachment(name, content)
    # The text is laid out in its own pixels and then scaled. If it were laid out for the writer,
    # its pictures would grow with the screen's resolution, and run off the page.
    scale = writer.width() / WIDTH
    height = int(writer.height() / scale) - _FOOT
    document = _laid_out(text, height)
    count = document.pageCount()
    with QPainter(writer) as painter:
        painter.scale(scale, scale)
        for page in range(count):
            if page:
                writer.newPage()
            painter.save()
            painter.translate(0, -page * height)
            document.drawContents(painter, QRectF(0, page * height, WIDTH, height))
            painter.restore()
            _draw_foot(painter, height, owner, filled(page_words, number=page + 1, count=count))
    return bytes(buffer.data().data())


def _font(pixels: int) -> QFont:
    font = QFont()
    font.setPixelSize(pixels)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


def _laid_out(text: str, height: int) -> QTextDocument:
    """Lay out HTML on pages of this height. A heading stays with what follows it."""
    QEventLoop()  # this lets a background thread have timers, which Qt starts for a long document
    document = QTextDocument()
    document.setDefaultFont(_font(12))
    document.setUseDesignMetrics(True)
    document.setDocumentMargin(0)
    document.setHtml(text)
    document.setPageSize(QSizeF(WIDTH, height))
    layout = document.documentLayout()
    block = document.begin()
    while block.isValid():
        first = block
        while block.blockFormat().headingLevel() and block.next().isValid():
            block = block.next()
        if block != first:
            top, end = layout.blockBoundingRect(first), layout.blockBoundingRect(block)
            if top.top() // height < (end.bottom() - 1) // height:
                style = first.blockFormat()
                style.setPageBreakPolicy(QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore)
                QTextCursor(first).setBlockFormat(style)
                # Without a whole new layout, Qt leaves out the end of a long document.
                document.markContentsDirty(0, document.characterCount())
        block = block.next()
    return document


def _draw_foot(painter: QPainter, top: int, owner: str, page: str) -> None:
    painter.setFont(_font(10))
    painter.setPen(QColor(LIGHT.muted))
    foot, metrics = QRectF(0, top, WIDTH, _FOOT), painter.fontMetrics()
    room = WIDTH - metrics.horizontalAdvance(page) - 20
    shortened = metrics.elidedText(owner, Qt.TextElideMode.ElideMiddle, room)
    painter.drawText(foot, Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignLeft, shortened)
    painter.drawText(foot, Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignRight, page)
