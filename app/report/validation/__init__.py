"""The validation report, as PDF and JSON: a model's figures, always beside those of risk factors alone."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from app.report.page import MUTED, PdfBuilder, build_pdf
from app.report.validation.comparison import comparisons
from app.report.validation.insight import interpretation
from app.report.validation.performance import class_section, variants
from app.report.validation.proof import checks, conduct
from app.report.validation.robustness import agreements, perturbations, subgroups
from app.report.validation.site import all_screened
from models.risk.pack import MANIFEST
from models.validation.card import cohort_line, comparison_line
from models.validation.figures import Evaluation
from resources.files import SHARED, make_folder
from resources.held_files import patiently
from resources.language import CODES, Language, Text, UserError, joined, text
from resources.outputs import check_output, write_output

JSON, PDF = "validation.json", "validation.pdf"


def write_validation(
    folder: Path,
    evaluation: Evaluation,
    title: Text,
    verdict: Text,
    say: Language,
    practice: bool = False,
    unseen: bool = True,
) -> None:
    document = validation_pdf(evaluation, title, verdict, say, practice, unseen)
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
    return msgspec.json.decode(patiently((folder / JSON).read_bytes), type=Evaluation)


def outcome_line(passed: bool, reason: Text) -> Text:
    return joined([text("Passed.") if passed else text("Not passed."), reason])


def validation_pdf(
    evaluation: Evaluation,
    title: Text,
    verdict: Text,
    say: Language,
    practice: bool = False,
    unseen: bool = True,
    confirming: bool = False,
    notes: Sequence[Text] = (),
) -> bytes:
    """`unseen`: it is known not to have been fitted on these patients. `confirming`: the lighter test."""
    pdf, name = PdfBuilder(say), say("Validation report")
    story = [
        pdf.paragraph(name, 17, after=2),
        pdf.paragraph(title, 11, MUTED, after=6),
        pdf.paragraph(verdict, 10.5, after=4),
        pdf.paragraph(comparison_line(evaluation), after=2),
        pdf.paragraph(cohort_line(evaluation), after=2),
        *(pdf.paragraph(note, after=2) for note in notes),
        *checks(evaluation, pdf, confirming),
        *all_screened(evaluation.site, evaluation.classes, pdf),
        *conduct(evaluation, pdf),
        *variants(evaluation, pdf),
        *(part for figures in evaluation.by_class for part in class_section(figures, evaluation, pdf)),
        *subgroups(evaluation, pdf),
        *perturbations(evaluation, pdf),
        *interpretation(evaluation, pdf),
        *agreements(evaluation, pdf),
        *comparisons(evaluation, pdf),
    ]
    footer = say("Performance is measured on patients that the model was not fitted on.") if unseen else ""
    stamp = say("Practice: not a real model") if practice else ""
    return build_pdf(story, say, name, footer, running=say(title), stamp=stamp)[0]
