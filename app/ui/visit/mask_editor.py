"""Correcting the outline of a tongue, or the regions of a face, by brush or with SAM."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QIcon, QKeySequence, QPixmap, QShortcut
from PySide6.QtWidgets import QComboBox, QDialog, QSlider, QWidget

from app.ui import theme
from app.ui.background import Background
from app.ui.dialogs import choose_file
from app.ui.photo_viewer import WHOLE
from app.ui.visit.mask_canvas import COLOURS, MaskCanvas, Tool
from app.ui.visit.pictures import REGIONS
from app.ui.widgets import (
    Banner,
    ChoiceButtons,
    Tone,
    button,
    column,
    combo,
    fixed_width,
    label,
    named,
    panel,
    row,
    to_image,
)
from models.segmentation.draft import MaskDraft
from models.segmentation.sam_prompt import KINDS, Prompt, SamWeights, with_context
from models.segmentation.sam_session import SamSession
from models.subject import Labels, Pixels, Region, Subject, View
from resources.language import Language, Text, UserError, text

_TOOLS: dict[Tool, Text] = {
    "brush": text("Brush"),
    "eraser": text("Eraser"),
    "point": text("SAM point"),
    "box": text("SAM box"),
}
_HINTS: dict[Tool, Text] = {
    "brush": text("Drag to add. The right button erases."),
    "eraser": text("Drag to erase. The right button adds."),
    "point": text("Click what belongs. Right-click what does not."),
    "box": text("Drag a box round it. Points can then refine it."),
}
_FACE_LABELS = {**REGIONS, Region.REST: text("other skin"), Region.OUTSIDE: text("not skin")}


class MaskEditor(QDialog):
    corrected = Signal(object)  # (Square, Labels), or None for the station's own mask

    def __init__(
        self, parent: QWidget, rgb: Pixels, subject: Subject | None, view: View, say: Language
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(say("Correct the outline"))
        self._rgb, self._near, self._say = rgb, subject.square if subject else None, say
        self._background = Background(self, self._sam_failed)
        self._session: SamSession | None = None
        self._file: Path | None = None
        self.draft = MaskDraft(view, rgb, subject)
        self.canvas = MaskCanvas(self.draft)
        self.canvas.show_image(to_image(rgb), with_context(self._near) if self._near else WHOLE)
        self.canvas.painted.connect(self._painted)
        self.canvas.prompted.connect(self._ask_sam)
        self.banner = Banner()
        side = fixed_width(
            panel(column(*self._tools(), *self._sam_choice(), self.banner, None, *self._endings())), 340
        )
        self.setLayout(row((self.canvas, 1), side, gap=theme.GAP, margin=theme.GAP))
        self.resize(parent.window().size() * 0.9)
        self.finished.connect(self._stop_sam)
        self._refresh()

    def _tools(self) -> list[QWidget]:
        say = self._say
        self.tools = ChoiceButtons(
            {tool: say(name) for tool, name in _TOOLS.items()}, "brush", optional=False
        )
        self.tools.chosen.connect(self._take_tool)
        self._hint = label(role="muted", wrap=True)
        self.region = named(QComboBox(), say("Region"))
        for region, name in _FACE_LABELS.items():
            swatch = QPixmap(14, 14)
            swatch.fill(QColor(COLOURS[region]))
            self.region.addItem(QIcon(swatch), say(name), int(region))
        self.region.currentIndexChanged.connect(self._take_region)
        self.width_px = named(QSlider(Qt.Orientation.Horizontal), say("Brush size"))
        self.width_px.setRange(4, 96)
        self.width_px.setValue(self.canvas.brush_px)
        self.width_px.valueChanged.connect(lambda px: setattr(self.canvas, "brush_px", px))
        self._brush_row = panel(row(label(say("Brush size")), self.width_px))
        self.undo = button(say("Undo"), lambda: self._step(self.draft.undo))
        self.redo = button(say("Redo"), lambda: self._step(self.draft.redo))
        QShortcut(QKeySequence.StandardKey.Undo, self, self.undo.click)
        QShortcut(QKeySequence.StandardKey.Redo, self, self.redo.click)
        return [
            self.tools,
            self._hint,
            *([self.region] if self.draft.view == "face" else []),
            self._brush_row,
            panel(row(self.undo, self.redo)),
            label(say("Scroll to zoom. The middle button or the arrow keys move the photo."), "small", True),
        ]

    def _sam_choice(self) -> list[QWidget]:
        self.kind = named(combo(KINDS), "SAM")
        self.kind.currentIndexChanged.connect(lambda: self.use_weights(None))
        title = self._say("Weights file…")
        choose = button(
            title, lambda: choose_file(self, title, "SAM (*.pth *.pt *.bin *.safetensors)", self.use_weights)
        )
        self._sam_row = panel(row((self.kind, 1), choose))
        return [self._sam_row]

    def _endings(self) -> list[QWidget]:
        say = self._say
        self.save = button(say("Save and recompute"), self._save, "primary")
        self.revert = button(say("Use the station's own outline"), self._revert, "quiet")
        return [self.revert, panel(row(button(say("Cancel"), self.reject), (self.save, 1)))]

    def shut_down(self) -> None:
        self._stop_sam()

    def use_weights(self, file: Path | None) -> None:
        self._stop_sam()
        self._file = file
        self._start_sam()

    def _take_tool(self, tool: Tool) -> None:
        self.canvas.tool = tool
        if tool in ("point", "box"):
            self._start_sam()
        else:
            self.banner.clear()
        self._refresh()

    def _take_region(self) -> None:
        self.canvas.label = self.region.currentData()
        self._step(self.draft.end_prompt)

    def _start_sam(self) -> None:
        if self._session:
            return
        try:
            self._session = session = SamSession(SamWeights(self.kind.currentData(), self._file))
        except UserError as error:
            self._sam_failed(error.message)
            return
        self._tell(text("SAM is reading the photo. You can already click, or use the brush."), "info")
        self._background.run(
            lambda: session.encode(self._rgb, self._near), lambda _: self.banner.clear(), key="encode"
        )

    def _stop_sam(self) -> None:
        self._background.drop("encode")
        self._withdraw_prompt()
        if self._session:
            self._session.close()
            self._session = None

    def _ask_sam(self, prompt: Prompt) -> None:
        def take(selection: Labels) -> None:
            self.canvas.asked = None
            self.draft.select(prompt, selection, self.canvas.label)
            self._refresh()

        self._start_sam()
        if session := self._session:
            self.canvas.asked = prompt
            self._background.run(lambda: session.mask(prompt), take, key="prompt")
            self._refresh()

    def _withdraw_prompt(self) -> None:
        """A late answer must not wipe out what was done meanwhile."""
        self._background.drop("prompt")
        self.canvas.asked = None

    def _sam_failed(self, message: Text) -> None:
        self._stop_sam()
        self._tell(message, "danger")
        self._refresh()

    def _painted(self) -> None:
        self._withdraw_prompt()
        self._refresh()

    def _step(self, step: Callable[[], None]) -> None:
        step()
        self._painted()

    def _refresh(self) -> None:
        self.canvas.redraw()
        self._hint.setText(self._say(_HINTS[self.canvas.tool]))
        self._sam_row.setVisible(prompting := self.canvas.tool in ("point", "box"))
        self._brush_row.setVisible(not prompting)
        self.undo.setEnabled(self.draft.can_undo)
        self.redo.setEnabled(self.draft.can_redo)
        self.save.setEnabled(self.draft.changed and self.canvas.asked is None)

    def _save(self) -> None:
        try:
            self.corrected.emit(self.draft.result())
        except UserError as error:
            self._tell(error.message, "danger")
        else:
            self.accept()

    def _revert(self) -> None:
        self.corrected.emit(None)
        self.accept()

    def _tell(self, message: Text, tone: Tone) -> None:
        self.banner.tell(self._say(message), tone)
