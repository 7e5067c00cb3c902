"""imported-0001.zip holds records that the first release made from the table beside them.

At its station, patient 2 then withdrew from training, 3 and 4 were erased, 6 was given another weight,
name and number, and 7 was registered with both consents.
"""

import shutil
from datetime import date

import pytest

from app.records.maintenance.verify import verify
from app.records.records import open_records
from tests.app.records.archive import all_visits, consent, outcomes, take
from tests.app.records.clinic import DOCTOR, PASSWORD
from tests.released.clinic import RELEASED


@pytest.fixture
def records(tmp_path):
    shutil.unpack_archive(RELEASED / "imported-0001.zip", tmp_path)
    with open_records(tmp_path / "data", DOCTOR, PASSWORD) as opened:
        opened.session.confirm_clock()
        yield opened


@pytest.fixture
def table(records, tmp_path):
    return (tmp_path / "table.csv").read_text("utf-8")


def contents(records):
    return [(it.id, it.opened_at, it.intake, it.diagnoses) for it in all_visits(records)]


def test_the_old_table_reordered_is_known_and_its_lost_refusal_is_recorded(records, table):
    before, (head, *rows) = contents(records), table.splitlines()
    assert len(before) == 7 and verify(records.session).ok and consent(records) == (True, True)
    assert set(outcomes(records, head, *reversed(rows))) == {"known", "updated"}
    assert outcomes(records, table) == ["known"] * 9 and contents(records) == before
    assert [consent(records, number) for number in "125"] == [(False, False), (True, False), (True, True)]


def test_a_consent_from_the_station_is_told_from_an_imported_one(records):
    take(records, "id,date,training_consent", "5,2020-01-01,否", "7,2020-01-01,否")
    assert (consent(records, "5"), consent(records, "7")) == ((True, False), (True, True))


@pytest.mark.parametrize("day", ["2025-05-01", "2025-06-02", "2015-05-01"])
def test_those_erased_before_stay_erased_under_a_corrected_date(records, table, day):
    rows = take(
        records, table.replace("2025-05-01", day).replace("2025-06-01", day.replace("05-01", "06-01"))
    )
    assert all("erased" in str(row.problem or row.notes[0]) for row in rows[3:5])
    assert not records.patients.by_number("3") and not records.patients.by_number("4")


def test_old_visits_are_corrected_and_never_doubled_or_overwritten(records, table):
    corrected = table.replace("2025-03-05", "2025-03-06").replace("52,否", "53,是")
    assert outcomes(records, corrected.replace("5,,,男,47,75", "5,,,女,31,52"))[1:6:4] == [
        "updated",
        "bad_row",
    ]
    visits = {visit.intake.weight_kg: visit for visit in all_visits(records)}
    assert sorted(visits) == [50, 53, 61, 66, 75, 80, 81]
    assert visits[81].opened_at.date() == date(2025, 3, 6)
    assert visits[53].diagnoses["fatty_liver"].value == "yes"
