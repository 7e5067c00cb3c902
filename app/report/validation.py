"""The validation report, as PDF and JSON: a model's figures, always beside those of risk factors alone."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeAlias

import msgspec
from reportlab.platypus import Flowable, Spacer

from app.report.charts import Bars, Chart, Series
from app.report.page import INK, MUTED, WIDTH, PdfBuilder, build_pdf
from models.risk.pack import MANIFEST
from models.risk.result import THRESHOLD_NAMES, class_name
from models.validation.card import cohort_line, comparison_line, shown
from models.validation.figures import BlandAltman, ClassFigures, Dependence, Evaluation, Scores
from resources.files import SHARED, make_folder
from resources.language import CODES, Language, Text, UserError, text
from resources.outputs import check_output, write_output

JSON, PDF = "validation.json", "validation.pdf"
Cells: TypeAlias = list[Text | str]

_THIRD = WIDTH / 3 - 6
_MAX_BARS = 14
_UNBROKEN_ROWS = 12  # of a table, kept on one page
_OURS, _BASELINE = text("This model"), text("Risk factors alone")


def write_validation(
    folder: Path, evaluation: Evaluation, title: Text, verdict: Text, say: Language, practice: bool = False
) -> None:
    document = validation_pdf(evaluation, title, verdict, say, practice)
    check_validation_folder(folder)
    write_output(folder / JSON, msgspec.json.encode(evaluation), _is_evaluation, SHARED)
    write_output(folder / PDF, document, _is_report, SHARED)


def check_validation_folder(folder: Path) -> None:
    """Makes the folder, and refuses it if anything but an earlier evaluation would be replaced."""
    if (folder / MANIFEST).exists():
        raise UserError(
            text("{path} is a model pack, and its own report would be overwritten.", path=str(folder))
        )
    make_folder(folder)
    check_output(folder / JSON, _is_evaluation)
    check_output(folder / PDF, _is_report)


def _is_evaluation(path: Path) -> bool:
    try:
        known = msgspec.to_builtins(read_validation(path.parent))
    except (ValueError, RecursionError):
        return False
    return msgspec.json.decode(path.read_bytes()).keys() <= known.keys()


def _is_report(path: Path) -> bool:
    """The window saves a pack's report too, but never with the JSON beside it."""
    from app.report.reading import read_unedited

    document, titles = read_unedited(path), [Language(code)("Validation report") for code in CODES]
    return document is not None and document.title in titles and path.with_name(JSON).exists()


def read_validation(folder: Path) -> Evaluation:
    return msgspec.json.decode((folder / JSON).read_bytes(), type=Evaluation)


def validation_pdf(
    evaluation: Evaluation, title: Text, verdict: Text, say: Language, practice: bool = False
) -> bytes:
    pdf, name = PdfBuilder(say), say("Validation report")
    story = [
        pdf.paragraph(name, 17, after=2),
        pdf.paragraph(title, 11, MUTED, after=6),
        pdf.paragraph(verdict, 10.5, after=4),
        pdf.paragraph(comparison_line(evaluation), after=2),
        pdf.paragraph(cohort_line(evaluation), after=2),
        *_variants(evaluation, pdf),
        *(part for figures in evaluation.by_class for part in _class_section(figures, evaluation, pdf)),
        *_subgroups(evaluation, pdf),
        *_perturbations(evaluation, pdf),
        *_interpretation(evaluation, pdf),
        *_agreements(evaluation, pdf),
    ]
    footer = say("Performance is measured on patients that the model was not fitted on.")
    stamp = say("Practice: not a real model") if practice else ""
    return build_pdf(story, say, name, footer, running=say(title), stamp=stamp)[0]


def _table(pdf: PdfBuilder, head: Cells, rows: list[Cells], *shares: float) -> Flowable:
    """The columns after those with a share of their own divide the rest."""
    others = len(head) - len(shares)
    cells = [
        [pdf.paragraph(cell, 7.5, MUTED if line is head else INK) for cell in line] for line in (head, *rows)
    ]
    widths = [*shares, *[(1 - sum(shares)) / others] * others]
    unbroken = ("NOSPLIT", (0, 0), (-1, min(len(rows), _UNBROKEN_ROWS)))
    return pdf.table(cells, widths, unbroken, ruled=True)


def _charts(pdf: PdfBuilder, charts: Sequence[Flowable], across: int = 3) -> Iterator[Flowable]:
    for start in range(0, len(charts), across):
        line = charts[start : start + across]
        yield pdf.table([line], [1 / across] * len(line), padding=4)


def _number(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}"


def _variants(evaluation: Evaluation, pdf: PdfBuilder) -> Iterator[Flowable]:
    names = [class_name(label) for label in evaluation.classes]
    yield pdf.heading(text("Variants"), text("Accuracy counts the likeliest outcome as the answer."))
    head: Cells = ["", "AUC", text("Accuracy"), *(text("Accuracy: {name}", name=name) for name in names)]
    rows: list[Cells] = [
        [variant.name, variant.auc.show(), *map(_number, (variant.accuracy, *variant.class_accuracy))]
        for variant in evaluation.variants
    ]
    yield _table(pdf, head, rows, 0.26, 0.2)
    yield Spacer(0, 6)
    head = [text("True outcome"), *(text("Called: {name}", name=name) for name in names)]
    counts: list[Cells] = [
        [name, *map(str, row)] for name, row in zip(names, evaluation.confusion, strict=True)
    ]
    yield _table(pdf, head, counts, 0.26)


def _class_section(figures: ClassFigures, evaluation: Evaluation, pdf: PdfBuilder) -> Iterator[Flowable]:
    title = text("Performance") if len(evaluation.classes) == 2 else class_name(figures.label)
    yield pdf.heading(title, text("Share of cases in this cohort: {share:.1%}.", share=figures.prevalence))
    yield from _charts(pdf, _curves(figures, pdf.say))
    both = (figures.model, figures.baseline)
    rows: list[Cells] = [
        [text("AUC, DeLong interval"), *(it.auc.show() for it in both)],
        [text("AUC, bootstrap interval"), *(it.auc_bootstrap.show() for it in both)],
        ["AUPRC", *(it.auprc.show() for it in both)],
        [text("Brier score"), *(it.brier.show() for it in both)],
        [text("Calibration slope (ideal 1)"), *(shown(it.calibration_slope, 2) for it in both)],
        [text("Calibration intercept (ideal 0)"), *(shown(it.calibration_intercept, 2) for it in both)],
    ]
    yield _table(pdf, ["", _OURS, _BASELINE], rows, 0.34)
    for name, scores in zip((_OURS, _BASELINE), both, strict=True):
        yield Spacer(0, 6)
        yield _points(name, scores, pdf)
    yield Spacer(0, 3)
    note = text(
        "No patient is judged by a threshold that they helped to choose. PPV and NPV are by prevalence."
    )
    yield pdf.paragraph(note, 7, MUTED)


def _points(name: Text, scores: Scores, pdf: PdfBuilder) -> Flowable:
    points = scores.points.values()
    rows: list[Cells] = [
        [text("Threshold"), *(_number(point.threshold) for point in points)],
        [text("Sensitivity"), *(point.sensitivity.show(2) for point in points)],
        [text("Specificity"), *(point.specificity.show(2) for point in points)],
        ["F1", *(point.f1.show(2) for point in points)],
    ]
    for values in zip(*(point.predictive_values for point in points), strict=True):
        title = text("PPV / NPV at {prevalence:.0%}", prevalence=values[0].prevalence)
        rows.append([title, *(f"{_number(value.ppv)} / {_number(value.npv)}" for value in values)])
    return _table(pdf, [name, *(THRESHOLD_NAMES[key] for key in scores.points)], rows, 0.22)


def _curves(figures: ClassFigures, say: Language) -> list[Flowable]:
    def chart(title: str, axes: tuple[str, str], curve: str, guide: Series) -> Chart:
        ours = Series(getattr(figures.model, curve), "main", say(_OURS))
        baseline = Series(getattr(figures.baseline, curve), "second", say(_BASELINE))
        return Chart(title, axes, [ours, baseline, guide], _THIRD, (0, share) if guide is everyone else None)

    share, diagonal = figures.prevalence, Series([(0, 0), (1, 1)], "guide")
    benefits = [(cut, share - (1 - share) * cut / (1 - cut)) for cut, _ in figures.model.net_benefit]
    everyone = Series(benefits, "guide", say("Refer everyone"))
    return [
        chart(say("ROC curve"), (say("1 − specificity"), say("Sensitivity")), "roc", diagonal),
        chart(say("Calibration curve"), (say("Predicted"), say("Observed")), "calibration", diagonal),
        chart(say("Decision curve"), (say("Threshold"), say("Net benefit")), "net_benefit", everyone),
    ]


def _subgroups(evaluation: Evaluation, pdf: PdfBuilder) -> Iterator[Flowable]:
    if not evaluation.subgroups:
        return
    aside = text(
        "Predicted and observed shares of the outcome: {name}", name=class_name(evaluation.classes[-1])
    )
    yield pdf.heading(text("Subgroups"), aside)
    aucs = text("AUC, this model"), text("AUC, risk factors alone")
    head: Cells = ["", *aucs, "n", text("Predicted"), text("Observed")]
    rows: list[Cells] = [
        [g.name, shown(g.auc), shown(g.baseline_auc), str(g.rows), f"{g.predicted:.1%}", f"{g.observed:.1%}"]
        for g in evaluation.subgroups
    ]
    yield _table(pdf, head, rows, 0.2, 0.23, 0.23)


def _perturbations(evaluation: Evaluation, pdf: PdfBuilder) -> Iterator[Flowable]:
    if not evaluation.perturbations:
        return
    yield pdf.heading(text("Altered photos"), text("On a sample of the cohort."))
    head: Cells = ["", "n", text("AUC before"), text("AUC after"), text("Mean shift in probability")]
    rows: list[Cells] = [
        [each.name, str(each.rows), *map(_number, (each.auc_before, each.auc_after, each.mean_shift))]
        for each in evaluation.perturbations
    ]
    yield _table(pdf, head, rows, 0.28, 0.1)


def _interpretation(evaluation: Evaluation, pdf: PdfBuilder) -> Iterator[Flowable]:
    say, halves = pdf.say, list[Flowable]()
    if evaluation.importance:
        bars = [(say(name), amount) for name, amount in evaluation.importance[:_MAX_BARS]]
        halves.append(Bars(say("Mean size of the SHAP value"), bars, WIDTH / 2 - 6))
    if evaluation.tsne:
        scatters = [
            Series([(x, y) for x, y, own in evaluation.tsne if own == number], number, say(class_name(label)))
            for number, label in enumerate(evaluation.classes)
        ]
        halves.append(Chart(say("t-SNE of the features"), ("", ""), scatters, WIDTH / 2 - 6))
    if halves:
        yield pdf.heading(text("What it leans on"), text("These describe the model. They do not test it."))
    yield from _charts(pdf, halves, across=2)
    yield from _charts(pdf, [_dependence(curves, say) for curves in evaluation.dependence])


def _dependence(curves: Dependence, say: Language) -> Flowable:
    def along(values: list[float]) -> list[tuple[float, float]]:
        return list(zip(curves.grid, values, strict=True))

    first, *others = curves.individual
    series = [
        Series(along(curves.mean), "main", say("Mean (PDP)")),
        Series(along(first), "faint", say("One patient (ICE)")),
        *(Series(along(values), "faint") for values in others),
    ]
    return Chart(say(curves.name), ("", say("Probability")), series, _THIRD, (0, 1))


def _agreements(evaluation: Evaluation, pdf: PdfBuilder) -> Iterator[Flowable]:
    aside = text("Bland–Altman; the sites' patients are paired by percentile.")
    yield pdf.heading(text("Colour between sites"), aside)
    if not evaluation.agreements:
        yield pdf.paragraph(text("One site only, so there is nothing to compare."), 8, MUTED)
    yield from _charts(pdf, [_agreement(agreement, pdf.say) for agreement in evaluation.agreements])


def _agreement(agreement: BlandAltman, say: Language) -> Flowable:
    means = [mean for mean, _ in agreement.pairs]
    bias, low, high = ([(min(means), y), (max(means), y)] for y in (agreement.bias, *agreement.limits))
    series = [
        Series(agreement.pairs, 0),
        Series(bias, "main", say("Bias {bias:+.1f}", bias=agreement.bias)),
        Series(low, "second", say("95% limits")),
        Series(high, "second"),
    ]
    axes = (say("Mean {channel}", channel=agreement.channel), say("Difference"))
    return Chart(say(agreement.sites), axes, series, _THIRD)
