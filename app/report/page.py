"""What every PDF shares: A4 pages, type, rules and tables. Nothing depends on colour alone."""

import io
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

from reportlab import rl_config
from reportlab.lib.colors import Color, HexColor
from reportlab.lib.enums import TA_LEFT, TA_RIGHT
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import BaseDocTemplate, Flowable, Frame, PageTemplate, Paragraph, Table

from app.report.fonts import main_font, runs
from resources.language import Language, Text

INK = HexColor("#1b1f23")
MUTED = HexColor("#4d555c")
RULE = HexColor("#b9bfc4")
TINT = HexColor("#eef1f1")
ACCENT = HexColor("#17504c")

MARGIN = 42  # points, as are all lengths here
WIDTH = A4[0] - 2 * MARGIN
ALL_CELLS = (0, 0), (-1, -1)  # the range of a table style
_TOP, _BOTTOM = 38, 46
STATION = "Wangzhen station"  # as a PDF's creator; no command takes such a file for its own
_BUILDING = threading.Lock()  # ReportLab's fonts keep state while a document is written


@dataclass(frozen=True)
class PdfBuilder:
    """Makes paragraphs and tables in one language, at one scale of type."""

    say: Language
    scale: float = 1.0

    def paragraph(
        self, line: Text | str, size: float = 9, colour: Color = INK, align: int = TA_LEFT, after: float = 0
    ) -> Paragraph:
        """A `str` is printed exactly as it is: whatever it holds, it is never markup."""
        plain = self.say(line) if isinstance(line, Text) else line
        size *= self.scale
        # English breaks at spaces and Chinese anywhere, whichever language the report is in.
        wrap = "CJK" if any(character >= "\u2e80" for character in plain) else None
        style = ParagraphStyle(
            "",
            fontName=main_font(),
            fontSize=size,
            leading=size * 1.36,
            textColor=colour,
            alignment=align,
            spaceAfter=after * self.scale,
            wordWrap=wrap,
        )
        markup = "".join(
            escape(part) if font == style.fontName else f'<font name="{font}">{escape(part)}</font>'
            for font, part in runs(plain)
        )
        return Paragraph(markup, style)

    def heading(self, title: Text, aside: Text | None = None) -> Table:
        """A section's title over a rule, kept with what follows."""
        cells = [self.paragraph(title, 11.5, ACCENT), self.paragraph(aside or "", 7.5, MUTED, TA_RIGHT)]
        heading = self.table([cells], (0.3, 0.7), ("LINEBELOW", *ALL_CELLS, 0.9, ACCENT), valign="BOTTOM")
        heading.spaceBefore, heading.spaceAfter, heading.keepWithNext = 8 * self.scale, 2, True
        return heading

    def table(
        self,
        rows: Sequence[Sequence[Any]],
        shares: Sequence[float],
        *commands: tuple[Any, ...],
        ruled: bool = False,
        padding: float = 2,
        width: float = WIDTH,
        valign: str = "TOP",
    ) -> Table:
        """Columns take these shares of the width. `commands` are ReportLab's table styles."""
        style = [
            ("FONTNAME", *ALL_CELLS, main_font()),  # or an empty cell brings in a font that is not embedded
            ("VALIGN", *ALL_CELLS, valign),
            ("LEFTPADDING", *ALL_CELLS, 0),
            ("RIGHTPADDING", *ALL_CELLS, 6),
            ("RIGHTPADDING", (-1, 0), (-1, -1), 0),
            ("TOPPADDING", *ALL_CELLS, padding * self.scale**2),
            ("BOTTOMPADDING", *ALL_CELLS, padding * self.scale**2),
            *([("LINEBELOW", *ALL_CELLS, 0.3, RULE)] if ruled else []),
            *commands,
        ]
        return Table(list(map(list, rows)), [share * width for share in shares], style=style, hAlign="LEFT")


def _width(content: str, size: float) -> float:
    return sum(stringWidth(part, font, size) for font, part in runs(content))


def draw_text(
    canvas: Canvas, x: float, y: float, content: str, size: float, anchor: float = 0, limit: float = WIDTH
) -> None:
    """One line, made smaller and then cut short to fit `limit`. `anchor`: 0 left, 0.5 centre, 1 right."""
    if (width := _width(content, size)) > limit:
        size *= max(limit / width, 0.8)
        while len(content) > 1 and (width := _width(content, size)) > limit + 0.01:
            content = content[:-2] + "…"
    x -= anchor * width
    for font, part in runs(content):
        canvas.setFont(font, size)
        canvas.drawString(x, y, part)
        x += stringWidth(part, font, size)


def build_pdf(
    story: list[Flowable],
    say: Language,
    title: str,
    footer: str,
    running: str = "",
    stamp: str = "",
    creator: str = STATION,
) -> tuple[bytes, int]:
    """The PDF and its number of pages. `running` heads each page but the first; `stamp` marks them all."""

    def frame_page(canvas: Canvas, document: BaseDocTemplate) -> None:
        canvas.saveState()
        if stamp:
            _stamp(canvas, stamp)
        canvas.setFillColor(MUTED)
        if document.page > 1:
            draw_text(canvas, MARGIN, A4[1] - 28, running, 8, limit=WIDTH * 0.62)
        draw_text(canvas, MARGIN, 26, footer, 7.5, limit=WIDTH - 60)
        canvas.setStrokeColor(RULE)
        canvas.setLineWidth(0.3)
        canvas.line(MARGIN, 38, MARGIN + WIDTH, 38)
        canvas.doForm(f"page{document.page}")  # filled in once the number of pages is known
        canvas.restoreState()

    class NumberedCanvas(Canvas):
        def save(self) -> None:
            pages = self.getPageNumber() - 1
            for page in range(1, pages + 1):
                self.beginForm(f"page{page}")
                number = say("Page {page} of {pages}", page=page, pages=pages)
                draw_text(self, MARGIN + WIDTH, 26, number, 7.5, anchor=1)
                self.endForm()
            super().save()

    output = io.BytesIO()
    frame = Frame(MARGIN, _BOTTOM, WIDTH, A4[1] - _TOP - _BOTTOM, 0, 0, 0, 0)
    document = BaseDocTemplate(
        output,
        pagesize=A4,
        pageTemplates=[PageTemplate(frames=[frame], onPage=frame_page)],
        title=title,
        author="",
        subject="",
        creator=creator,
        lang=say.code,
        initialFontName=main_font(),
    )
    with _BUILDING:
        rl_config.useA85 = 0  # ASCII armour in Python would take longer than all the rest
        document.build(story, canvasmaker=NumberedCanvas)
    return output.getvalue(), document.page


def _stamp(canvas: Canvas, stamp: str) -> None:
    canvas.setFillColor(INK)
    draw_text(canvas, MARGIN + WIDTH, A4[1] - 28, stamp, 9, anchor=1)
    canvas.saveState()
    canvas.setFillGray(0.93)
    canvas.translate(A4[0] / 2, A4[1] / 2 - 60)
    canvas.rotate(35)
    draw_text(canvas, 0, 0, stamp, 54, anchor=0.5, limit=680)
    canvas.restoreState()
