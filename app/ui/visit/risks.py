"""Each condition's risk, what it rests on, and why it came out so."""

from PySide6.QtWidgets import QListWidget, QProgressBar, QWidget

from app.screening.presentation import headline, heated, risk_lines
from app.ui import theme
from app.ui.decision_plot import DecisionPlot
from app.ui.photo_viewer import PhotoViewer
from app.ui.visit.current import CurrentVisit
from app.ui.visit.step import Step
from app.ui.widgets import (
    card,
    cells,
    column,
    empty,
    fixed_width,
    label,
    named,
    panel,
    row,
    scrolled,
    to_image,
)
from models.risk.result import HeatMap, Risk, WeightBars
from resources.language import Language

_MOST_BARS = 8


class RisksStep(Step):
    def __init__(self, current: CurrentVisit, say: Language) -> None:
        super().__init__(current, say)
        self._risks: list[Risk] = []
        self.conditions = fixed_width(named(QListWidget(), say("Risks")), 250)
        self.conditions.setProperty("role", "roomy")
        self.conditions.currentRowChanged.connect(self._show_risk)
        self._name, self.headline = label(role="heading"), label(role="figure", wrap=True)
        self._lines = column(gap=8)
        self.plot = DecisionPlot(say)
        key = say("Read the plot upwards: each input moves the risk by the percentage points at its right.")
        self._why = panel(
            column(label(say("Why"), "heading"), (self.plot, 100), label(key, "small", True), None, gap=2)
        )
        words = scrolled(column(self._name, self.headline, self._lines, None))
        self.setLayout(
            row(self.conditions, (card(row((words, 2), (self._why, 4), gap=20)), 1), gap=theme.GAP)
        )

    def enter(self) -> None:
        self.conditions.setFocus()

    def refresh(self) -> None:
        screening = self.current.screening
        risks = list(screening.risks.values()) if screening else []
        if risks != self._risks:
            self._risks = []
            self.conditions.clear()
            self._risks = risks
            self.conditions.addItems([f"{self.say(risk.name)}\n{self.say(headline(risk))}" for risk in risks])
            self.conditions.setCurrentRow(next((i for i, risk in enumerate(risks) if risk.explanation), 0))
        if not risks:
            self._show_risk(-1)

    def _show_risk(self, place: int) -> None:
        risk = self._risks[place] if 0 <= place < len(self._risks) else None
        empty(self._lines)
        self._name.setText(self.say(risk.name) if risk else self.waiting())
        self.headline.setText(self.say(headline(risk)) if risk else "")
        self._why.setVisible(bool(risk and risk.explanation))
        if risk is None:
            return
        for line in risk_lines(risk):
            self._lines.addWidget(label(self.say(line), wrap=True))
        for weights in risk.weights:
            self._lines.addWidget(self._bars(weights))
        for heat in risk.heat_maps:
            self._lines.addWidget(self._heat_map(heat))
        if risk.explanation:
            self.plot.show_explanation(risk.explanation)

    def _bars(self, weights: WeightBars) -> QWidget:
        grid = cells(2)
        bars = sorted(weights.bars, key=lambda bar: -bar[1])[:_MOST_BARS]
        for place, (name, weight) in enumerate(bars):
            bar = QProgressBar(maximum=100, value=round(100 * weight / (bars[0][1] or 1)), textVisible=False)
            for side, part in enumerate(
                (label(self.say(name), "small", True), bar, label(f"{weight:.2f}", "small"))
            ):
                grid.addWidget(part, place, side)
        return panel(column(label(self.say(weights.title), "strong", wrap=True), grid, gap=4))

    def _heat_map(self, heat: HeatMap) -> QWidget:
        examined, view = self.current.examined, PhotoViewer()
        examination = examined.examinations.get(heat.view) if examined else None
        if examination and examination.subject:
            view.show_image(to_image(heated(examination.subject.rgb, heat.grid)))
        view.setFixedSize(200, 200)
        caption = self.say("{title}: the bright part of the picture.", title=heat.title)
        return panel(column(label(caption, "strong", wrap=True), view, gap=4))
