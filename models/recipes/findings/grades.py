"""Fit and validate the tongue's grades: `python -m models.recipes.findings.grades DATASETS`.

It needs the work folder that training the tongue map left.
"""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import msgspec
import numpy as np

from models.findings.questions import Question
from models.findings.rules import GRADES, learned_verdict
from models.recipes.findings.cases import Case, cases_left_out
from models.recipes.findings.fitting import Labelled, fitted
from models.recipes.findings.folds import FOLD_OF, THIRD_LEFT_OUT, WORK, third_of
from models.recipes.findings.labels import Answers, labels_of, tonguexpert_labels
from models.recipes.findings.plans import MAIN_ITEMS, PLANS
from models.recipes.findings.scoring import Tally
from models.recipes.options import recipe_parser

MOST_WRONG = 0.1  # of an item's plain cases, for it to be drafted at all


def main() -> None:
    parser = recipe_parser(__doc__, GRADES)
    parser.add_argument("--work", type=Path, default=WORK)
    options = parser.parse_args()
    datasets, work = options.datasets, options.work
    labels = {name: answers for each in FOLD_OF for name, answers in labels_of(datasets, each).items()}
    manual, predicted = tonguexpert_labels(datasets), tonguexpert_labels(datasets, "predicted_")
    # Read by a network that never saw the instrument, and by one that saw it but not the person.
    strange = [case for each, fold in FOLD_OF.items() for case in cases_left_out(datasets, each, fold, work)]
    familiar = [
        case for fold in THIRD_LEFT_OUT for case in cases_left_out(datasets, "tonguexpert", fold, work)
    ]

    grades, tallies = {}, {}
    for item in PLANS:
        cases = labelled(item, strange, labels)
        by_hand = labelled(item, familiar, manual)
        first, tallies[item] = tried(item, cases, by_hand)
        grades[item] = first if tallies[item].wrong <= MOST_WRONG else None
        print(f"{item}{'' if grades[item] else ', not drafted'}: {tallies[item]}")
        print(f"  open in {np.mean([_grade(first, case) is None for case in cases]):.0%} of all photos")
        for each in FOLD_OF:
            print(f"  {each}:", Tally.of(_drafts(first, [c for c in cases if c.instrument == each])))
        if by_hand:
            absent = [case for case in labelled(item, familiar, predicted) if case.plain == "none"]
            drafts = list(_drafts_by_thirds(item, cases, by_hand, absent))
            print("  manual labels:", Tally.of(drafts, in_kind=bool(absent)))
            if absent:
                print("  their degree:", _degree(first, by_hand))
    for share in ("right", "wrong"):
        print(
            f"The main items, {share}: {np.mean([getattr(tallies[item], share) for item in MAIN_ITEMS]):.1%}"
        )
    write_grades(grades, options.out)


def write_grades(grades: Mapping[str, str | Question | None], out: Path) -> None:
    out.write_bytes(msgspec.json.format(msgspec.json.encode(grades)) + b"\n")


def tried(item: str, cases: list[Labelled], manual: list[Labelled]) -> tuple[str | Question | None, Tally]:
    """The item's first question, and how its drafts do."""
    first = fitted(PLANS[item].first, cases, manual)
    return first, Tally.of(_drafts(first, cases))


def labelled(item: str, cases: list[Case], labels: dict[str, Answers]) -> list[Labelled]:
    plan = PLANS[item]
    return [
        Labelled(
            item,
            case.instrument,
            case.name,
            case.evidence[item],
            plan.given(answers),
            plan.plain(answers),
            case.cast and item.endswith("colour"),
        )
        for case in cases
        if item in case.evidence and plan.label in (answers := labels[case.name])
    ]


def _grade(first: str | Question | None, case: Labelled) -> str | None:
    return (
        learned_verdict(case.item, first, case.evidence).value
        if isinstance(first, Question) and not case.withheld
        else None
    )


def _drafts(first: str | Question | None, cases: Iterable[Labelled]) -> list[tuple[str, str | None]]:
    return [(case.plain, _grade(first, case)) for case in cases if case.plain]


def _drafts_by_thirds(
    item: str, cases: list[Labelled], by_hand: list[Labelled], absent: list[Labelled]
) -> Iterator[tuple[str, str | None]]:
    """Of TonguExpert's people, each by questions that were fitted without them."""
    for third in THIRD_LEFT_OUT.values():
        others = ([case for case in each if third_of(case.name) != third] for each in (cases, by_hand))
        first = fitted(PLANS[item].first, *others)
        yield from _drafts(first, (case for case in (*by_hand, *absent) if third_of(case.name) == third))


def _degree(first: str | Question | None, by_hand: list[Labelled]) -> Tally:
    """Slight against marked, as if the sign were known to be there."""
    return Tally.of(_drafts(first.yes if isinstance(first, Question) else None, by_hand), in_kind=False)


if __name__ == "__main__":
    main()
