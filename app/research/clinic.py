"""A statistician's tables from the records: consenting patients only, under the export's pseudonyms."""

from pathlib import Path

from app.records.access.rights import Right
from app.records.entities import Visit, VisitState
from app.records.records import Records
from app.records.storage.location import refuse_inside
from app.records.visits.cohort import DIAGNOSIS_COLUMNS
from app.records.visits.rows import load_visit, load_visits
from app.research import variables
from app.research.dataset import Dataset, dictionary_path
from app.research.groups import GroupTable, compare_groups
from app.research.variables import VISIT, Variable
from app.tables.writer import require_table_name
from app.transfer.consultation_columns import consultation_cells
from app.transfer.export import audited_ids, exported_age, pseudonym
from models.risk.eligibility import intake_objection
from models.risk.photo.layouts import LAYOUTS, METHOD_OF
from resources.language import Language, Text, text
from resources.outputs import agreed, write_output, writing_many


def _dataset() -> Dataset:
    return Dataset(
        [
            Variable("id", text("The patient's pseudonym"), VISIT, "text"),
            Variable("visit", text("The visit's number among the patient's"), VISIT),
            Variable("year", text("Year of the visit"), VISIT),
            *variables.patient_variables(),
            *variables.diagnosis_variables(),
            *variables.finding_variables(reviewed=True),
            *variables.constitution_variables(),
            *variables.result_variables(),
        ]
    )


def _add(dataset: Dataset, visit: Visit, /, **own: object) -> None:
    views, screening, reviewed = visit.comparable_views, visit.screening, visit.review.findings
    age = visit.intake.age_years
    own |= {"year": visit.opened_at.year, "age": None if age is None else exported_age(age)}
    own |= {DIAGNOSIS_COLUMNS.get(name, name): known.value for name, known in visit.diagnoses.items()}
    own |= {f"{name}_draft": it.value for view in views.values() for name, it in view.findings.items()}
    own |= {"confirmed": " ".join(filter(reviewed.get, reviewed)) or None, **reviewed}
    dataset.add(consultation_cells(visit) | own, visit.intake, views, screening.risks if screening else {})


def require_destination(records: Records, path: Path) -> None:
    """What would refuse the file does so before anything is read, and so before it is audited."""
    records.session.require(Right.ADMINISTER)
    require_table_name(path.name)
    refuse_inside(path, records.folder)


def save_measurements(records: Records, path: Path, say: Language) -> Text:
    """Never over an earlier export, which could hold someone who has since withdrawn."""
    require_destination(records, path)
    store, dataset = records.store, _dataset()
    with writing_many(path.parent, dictionary_path(path).name, path.name) as write, store.copying:
        for patient_id in audited_ids(records.session, identified=False, patient_id=None):
            with store.read() as connection:
                visits = load_visits(connection, patient_id, even_frozen=True)
            for number, visit in enumerate(visits, 1):
                if visit.state != VisitState.CLOSED:
                    _add(dataset, visit, id=pseudonym(store, patient_id), visit=number)
        for file, data in dataset.files(path, say).items():
            write(file.name, data)
    return text(
        "Saved {rows:,} visits of the patients who consented to training. {dictionary} explains the columns.",
        rows=len(dataset.rows),
        dictionary=dictionary_path(path).name,
    )


def compare_cohort(records: Records, condition: str, say: Language, every_measurement: bool) -> GroupTable:
    """The patients whom the Models page counts, by their reference diagnosis."""
    dataset, labelled = _dataset(), records.cohort.labelled(condition, LAYOUTS[METHOD_OF[condition]].views)
    eligible = [it for it in labelled if not intake_objection(condition, it.intake)]
    seen = set()
    for each in eligible:
        if each.patient_id in seen:  # a later visit is only counted, so it need not be read
            dataset.rows.append({"id": each.patient_id, DIAGNOSIS_COLUMNS[condition]: each.outcome})
            continue
        seen.add(each.patient_id)
        with records.store.read() as connection:
            _add(dataset, load_visit(connection, each.visit_id), id=each.patient_id)
    by = next(it for it in dataset.described if it.name == DIAGNOSIS_COLUMNS[condition])
    whom = text(
        "The cohort is that of training: patients who consented and have a reference diagnosis, without the "
        "{count:,} visits that no model would score. A physician's finding outranks the station's.",
        count=len(labelled) - len(eligible),
    )
    return compare_groups(dataset, by, say, every_measurement, [whom])


def save_comparison(records: Records, table: GroupTable, path: Path) -> Text:
    require_destination(records, path)
    with records.session.transaction() as tx:
        tx.log("exported_counts", detail="cohort")
    write_output(path, table.file(path.name), agreed)
    return text("Saved {name}.", name=path.name)
