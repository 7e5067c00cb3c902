"""A cohort from a table, for `train` and `evaluate`."""

import argparse
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from app.commands.cohort_columns import bmi_column, stated_bmi, with_setting_columns
from app.commands.cohort_settings import RowSetting, with_settings
from app.commands.outcome_column import outcome_of, read_with_outcome
from app.commands.photo_options import DISCOLOURED_BY, PhotoOptions
from app.packs.training import observer
from app.screening.screener import Screener
from app.tables.columns import OUTCOMES, answer_in, organ_in
from app.tables.consent import TableConsent, consents
from app.tables.covariates import Covariates
from app.tables.row import Row
from models.intake import FIELDS, weight_query
from models.risk.eligibility import as_studied
from models.risk.result import CONDITIONS, ORGANS
from models.subject import VIEWS, View
from models.training.cache import digest
from models.training.data.cohort import Case
from models.training.data.unlabelled import MAX_UNLABELLED, Unlabelled
from resources.digests import file_digest
from resources.language import Language, Text, UserError, text

_MAX_LISTED = 20  # rows left out that are named one by one


class CohortTable:
    """The labelled rows as cases. It prints how the columns were read, and each row that is left out."""

    def __init__(self, arguments: argparse.Namespace, heading: str, say: Language) -> None:
        self._say, path = say, arguments.table
        table, outcome = read_with_outcome(path, heading)
        consent, table = consents(table), with_setting_columns(table)
        self._column, self._bmi = outcome, bmi_column(table)
        self._screener, self._options = Screener(), PhotoOptions(arguments)
        self._rows: dict[object, Row] = {}
        self._covariates = Covariates(table, getattr(arguments, "covariate", ()))
        self._column_lines = self._covariates.lines()
        if self._bmi and not all(row.filled("height") and row.filled("weight") for row in table.rows):
            self._column_lines.append(
                text(
                    "A pack cannot read “{heading}”, but must beat a baseline that does.",
                    heading=self._bmi[:80],
                )
            )
        self._labelled: list[tuple[Row, str]] = []
        self._unlabelled: list[Row] = []  # those whose patients consent
        self.unlabelled, self.left_out = 0, Counter[Text]()
        refused = []
        for row in table.rows:
            if row.filled(outcome) and (objection := consent_objection(consent[row.number])):
                refused.append((row, objection))
            elif label := self._label(row):
                self._labelled.append((row, label))
            else:
                self.unlabelled += 1
                self._unlabelled += [] if consent_objection(consent[row.number]) else [row]
        for row, objection in refused:
            self._skip(row, objection)
        self.outcome = outcome_of(outcome, self.rows_by_label)  # a condition's key, if the heading names one

    def print_columns(self) -> None:
        """Once, as the work begins, so that a mistake in the command prints one line only."""
        while self._column_lines:
            print(self._say(self._column_lines.pop(0)), file=sys.stderr)

    @property
    def rows_by_label(self) -> Counter[str]:
        return Counter(label for _, label in self._labelled)

    def cases(self, ignored: Sequence[str] = ()) -> list[Case]:
        cases, settings = [], []
        for row, label in self._labelled:
            try:
                paths = {view: path for view in VIEWS if (path := row.photo(view))}
                case, setting = self._case(row, label, paths, ignored), RowSetting.of(row, paths.values())
            except UserError as error:
                self._skip(row, error.message)
            else:
                cases.append(case)
                settings.append(setting)
        return with_settings(cases, settings)

    def unlabelled_cases(self, ignored: Sequence[str] = ()) -> Unlabelled:
        """A row that cannot be read is passed over, since the station would not have scored it."""
        rows = sorted(self._unlabelled, key=lambda row: digest("sample", row.number))
        sample = rows[:MAX_UNLABELLED] if any(row.filled(view) for row in rows for view in VIEWS) else rows
        cases = []
        for row in sample:
            with suppress(UserError):
                paths = {view: path for view in VIEWS if (path := row.photo(view))}
                case = self._case(row, "", paths, ignored)
                cases += with_settings([case], [RowSetting.of(row, paths.values())])
        return Unlabelled(cases, len(cases) * len(rows) / max(len(sample), 1))

    def row_number(self, case: Case) -> int:
        return self._rows[case.observe].number

    def leave_out(self, case: Case, reason: Text) -> None:
        self._skip(self._rows[case.observe], reason)

    def _skip(self, row: Row, reason: Text) -> None:
        self.print_columns()
        self.left_out[reason] += 1
        if self.left_out.total() <= _MAX_LISTED:
            print(self._say("Left out. {reason}", reason=row.numbered(reason)), file=sys.stderr)

    def _label(self, row: Row) -> str:
        """Empty where the row has no diagnosis, which is never taken for a "no"."""
        try:
            typed = row.checked(self._column)
        except UserError as error:
            raise UserError(row.numbered(error.message)) from None
        answer = answer_in(self._column, typed)
        label = organ_in(typed) if answer is None else answer
        allowed = tuple(ORGANS) if self._column == "organ" else ("yes", "no")
        if label and self._column in (*CONDITIONS, *OUTCOMES) and label not in allowed:
            wrong = text(
                "{field} must be one of {choices}, not “{typed}”.",
                field=self._column,
                choices=" / ".join(allowed),
                typed=typed[:30],
            )
            raise UserError(row.numbered(wrong))
        return label

    def _case(self, row: Row, label: str, paths: Mapping[View, Path], ignored: Sequence[str]) -> Case:
        intake = replace(
            as_studied(self.outcome, row.intake()), **{FIELDS[name].attribute: None for name in ignored}
        )
        if query := weight_query(intake):  # either number may be the wrong one
            raise UserError(query)
        options = self._options
        discoloured = [view for view, column in DISCOLOURED_BY.items() if row.yes_no(column)]
        settings = digest(msgspec.json.encode(options.calibration), options.despite_quality, discoloured)
        photos = {view: _sha256(path) for view, path in paths.items()}
        observe = observer(self._screener, options.shots(paths, discoloured))
        self._rows[observe] = row
        return Case(
            row["id"] or digest(list(photos.values()) or intake),
            # As the outcome, a column such as `hypertension` is the test's result, not what the patient knew.
            replace(intake, **{FIELDS[self._column].attribute: None}) if self._column in FIELDS else intake,
            label,
            {view: f"{sha256} {settings}" for view, sha256 in photos.items()},
            observe,
            covariates=self._covariates.numbers(row),
            overridden=options.despite_quality and bool(paths),
            bmi=stated_bmi(row, self._bmi) if self._bmi and not {"height", "weight"} & {*ignored} else None,
        )


def consent_objection(consent: TableConsent) -> Text | None:
    refusal = next((it for it in (consent.training, consent.photos) if it and not it.given), None)
    if refusal:
        return text("The patient refused or withdrew consent, in row {number}.", number=refusal.row)
    return consent.unclear and text("The patient's consent is not clear. {cause}", cause=consent.unclear)


def _sha256(path: Path) -> str:
    try:
        return file_digest(path)
    except (OSError, ValueError):  # if the method needs this photo, reading it will give the cause
        return digest(str(path))
