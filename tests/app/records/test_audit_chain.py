"""The audit trail's chain: what it shows, and that the clinic's work neither hides a break nor stops."""

import shutil

import pytest
import sqlalchemy as sql

from app.records.access.audit_chain import AuditChain, AuditRow
from app.records.backup.check import check_backup
from app.records.backup.make import back_up
from app.records.backup.restore import restore
from app.records.entities import Consent
from app.records.maintenance.verify import verify
from app.records.records import open_records
from app.records.storage import schema
from app.records.storage.keyring import load_keyring
from app.records.storage.store import DATABASE, Store
from resources.language import Language, UserError, text
from tests.app.records.clinic import DOCTOR, PASSWORD, register, signed
from tests.app.records.mishaps import restored, rot, tamper
from tests.released.clinic import RELEASED, unpack

pytestmark = pytest.mark.slow

LAST = 16  # entries in the `trail` fixture
COPY = f"INSERT INTO audit SELECT {{}}, {', '.join(AuditRow._fields)}, link FROM audit WHERE id = 6"
SWAP = "UPDATE audit SET id = -id WHERE id IN (6, 7); UPDATE audit SET id = 13 + id WHERE id < 0"
CLOSE_UP = "UPDATE audit SET id = -id WHERE id > 6; UPDATE audit SET id = -id - 1 WHERE id < 0"
CUT = "DELETE FROM audit WHERE id > 13"
MISSING, ALTERED = "Missing from the audit trail: ", "Altered, inserted or moved in the audit trail: "
UNSEALED = "The audit trail's end lost its seal, so entries may be missing at "
HARMS = {
    "first": ("DELETE FROM audit WHERE id = 1", [f"{MISSING}entry 1"]),
    "middle": ("DELETE FROM audit WHERE id IN (6, 7)", [f"{MISSING}entries 6 to 7"]),
    "last": (f"DELETE FROM audit WHERE id = {LAST}", [f"{MISSING}entry {LAST}"]),
    "all": ("DELETE FROM audit", [f"{MISSING}entries 1 to {LAST}"]),
    "all and the head": ("DELETE FROM audit; DELETE FROM audit_head", [f"{UNSEALED}entry 1"]),
    "tail and the head": (f"{CUT}; DELETE FROM audit_head", [f"{UNSEALED}entry 14"]),
    "tail under a made-up head": (
        f"{CUT}; UPDATE audit_head SET (number, hash) = (SELECT max(id), substr(link, 17) FROM audit)",
        [f"{UNSEALED}entry 14"],
    ),
    **{
        column: (f"UPDATE audit SET {column} = 'x' WHERE id = 6", [f"{ALTERED}entry 6"])
        for column in (*AuditRow._fields, "link")
    },
    "swapped": (SWAP, [f"{ALTERED}entries 6 to 7"]),
    "renumbered": (
        f"DELETE FROM audit WHERE id = 6; {CLOSE_UP}",
        [f"{ALTERED}entries 6 to 15", f"{MISSING}entry {LAST}"],
    ),
    "added": (COPY.format(LAST + 1), [f"{ALTERED}entry {LAST + 1}"]),
    "added first": (COPY.format(0), [f"{ALTERED}entry 0"]),
    "added at the highest number": (COPY.format(2**63 - 1), [f"{ALTERED}entry {2**63 - 1}"]),
}
every_harm = pytest.mark.parametrize(("harm", "expected"), HARMS.values(), ids=HARMS)


@pytest.fixture
def trail(records):
    patient = register(records, number="1")
    with records.session.transaction() as tx:
        tx.log_each("saw_patient", [patient.id] * (LAST - records.audit.entries()[0].number))
    assert verify(records.session).ok
    return records


def told(problems):
    return [str(problem).partition(", between")[0] for problem in problems]


def breaks(records):
    return told(verify(records.session).problems)


def reopen(folder):
    return open_records(folder, DOCTOR, PASSWORD)


@every_harm
def test_a_break_is_named_and_outlasts_work_backups_and_restores(trail, tmp_path, harm, expected):
    tamper(trail.store, harm)
    assert breaks(trail) == expected
    trail.close()
    with reopen(trail.folder) as records:
        visit = signed(records)
        records.audit.export(tmp_path / "audit.csv", Language("zh"))
        assert back_up(records.session, tmp_path / "usb").verified
        assert breaks(records) == expected
    assert told(check_backup(tmp_path / "usb", DOCTOR, PASSWORD).problems) == expected
    with restored(tmp_path / "usb") as elsewhere:
        assert breaks(elsewhere) == expected
    assert "trail is broken" in str(restore(tmp_path / "usb", trail.folder, DOCTOR, PASSWORD).lines()[-1])
    with reopen(trail.folder) as records:
        assert breaks(records) == expected and records.visits.get(visit.id).signed


@every_harm
def test_a_backup_from_before_a_break_does_not_hide_it(records, tmp_path, harm, expected):
    back_up(records.session, tmp_path / "old.wzb")
    with records.session.transaction() as tx:
        tx.log_each("saw_patient", ["someone"] * (LAST - records.audit.entries()[0].number))
    tamper(records.store, harm)
    records.close()
    for _ in range(2):
        assert restore(tmp_path / "old.wzb", records.folder, DOCTOR, PASSWORD).trail_broken
        with reopen(records.folder) as again:
            (problem,) = breaks(again)
            assert problem.startswith("A restore replaced records whose audit trail was broken")
            assert not any("x" in entry.cells(Language("en")) for entry in again.audit.entries())


def test_a_restore_does_not_act_on_a_forged_entry(trail, tmp_path):
    back_up(trail.session, tmp_path / "old.wzb")
    tamper(trail.store, f"UPDATE audit SET action = 'erased' WHERE id = {LAST}")
    trail.close()
    assert not restore(tmp_path / "old.wzb", trail.folder, DOCTOR, PASSWORD).carried
    with reopen(trail.folder) as records:
        assert records.patients.by_number("1")


def test_a_break_is_placed_by_the_times_around_it_in_both_languages(trail):
    times = [f"{entry.at:%Y-%m-%d %H:%M:%S}" for entry in trail.audit.entries()[::-1]]
    tamper(trail.store, f"DELETE FROM audit WHERE id = 1; {CUT}")
    first, last = verify(trail.session).problems
    assert str(first) == f"{MISSING}entry 1, between the trail's start and {times[1]}."
    assert Language("zh")(last) == f"操作日志缺失：第 14 至 16 条（{times[12]} 与 记录末尾 之间）。"


def test_an_older_head_is_noticed_and_stays_on_record(trail):
    with trail.store.read() as connection:
        head = connection.execute(schema.audit_head.select()).one()._asdict()
    register(trail)
    with trail.store.write() as connection:
        connection.execute(schema.audit_head.update(), head)
    assert (expected := breaks(trail))[0].startswith(UNSEALED)
    register(trail)
    assert breaks(trail) == expected


def test_an_entry_from_a_copy_of_the_same_records_does_not_fit(trail, tmp_path):
    trail.close()
    now = trail.store.now()  # the two logins must be the same entry, so that the copies part after it
    twin = shutil.copytree(trail.folder, tmp_path / "copy")
    with open_records(twin, DOCTOR, PASSWORD, lambda: now) as copy:
        register(copy)
        with copy.store.read() as connection:
            entry = connection.execute(schema.audit.select().filter_by(id=LAST + 2)).one()._asdict()
    with open_records(trail.folder, DOCTOR, PASSWORD, lambda: now) as records:
        signed(records)
        with records.store.write() as connection:
            connection.execute(schema.audit.update().filter_by(id=LAST + 2), entry)
        assert breaks(records) == [f"{ALTERED}entries {LAST + 2} to {LAST + 3}"]


def test_a_change_that_fails_leaves_neither_its_entry_nor_its_head(trail):
    with pytest.raises(UserError), trail.session.transaction() as tx:
        tx.log("settings")
        raise UserError(text("Cancel"))
    assert not breaks(trail) and trail.audit.entries()[0].number == LAST


def test_a_check_of_the_trail_can_be_stopped(trail):
    def stop():
        raise UserError(text("Cancel"))

    with pytest.raises(UserError, match="Cancel"), trail.store.read() as connection:
        AuditChain(connection, trail.store.key).problems(stop)


def test_the_format_never_changes_and_needs_the_key():
    with sql.create_engine("sqlite://").begin() as connection:
        schema.metadata.create_all(connection)
        AuditChain(connection, b"key").append([AuditRow("2027-01-01T08:00:00+08:00", "李医生", "created")])
        assert (
            connection.scalar(sql.select(schema.audit.c.link))[16:].hex()
            == "0ca0408f37a528cd928ac273282b4de6"
        )
        assert (
            connection.scalar(sql.select(schema.audit_head.c.seal)).hex()
            == "d137dffc7ea32fc512d699661e8c226c"
        )
        assert not list(AuditChain(connection, b"key").breaks())
        assert [it.kind for it in AuditChain(connection, b"other").breaks()] == ["altered", "unsealed"]


@pytest.fixture(params=["0001", "0002"])
def released(request, tmp_path):
    """A released store, open and not yet upgraded."""
    if request.param == "0001":
        shutil.unpack_archive(RELEASED / "imported-0001.zip", tmp_path)
    else:
        unpack(tmp_path)
    key = load_keyring(tmp_path / "data").unlock(DOCTOR, PASSWORD)
    store = Store(tmp_path / "data", key, upgrade=False)
    yield store
    store.close()


def test_an_upgrade_chains_the_old_entries_and_keeps_a_gap_among_them(released):
    tamper(released, "DELETE FROM audit WHERE id = 3")
    released.close()
    with reopen(released.folder) as records:
        assert breaks(records) == [f"{MISSING}entry 3"]
        assert [entry.action for entry in records.audit.entries(most=2)] == ["login", "chained"]
        tamper(records.store, "UPDATE audit SET account = 'x' WHERE id = 5")
        assert breaks(records) == [f"{MISSING}entry 3", f"{ALTERED}entry 5"]


def test_chaining_again_does_not_make_an_altered_entry_genuine(trail):
    tamper(trail.store, "UPDATE audit SET account = 'x' WHERE id = 6")
    with trail.store.write() as connection:
        AuditChain(connection, trail.store.key).link_old_entries()
    register(trail)
    assert breaks(trail) == [f"{ALTERED}entries {LAST} to {LAST + 1}"]


def test_released_records_too_damaged_to_upgrade_still_hand_on_their_trail(tmp_path):
    data = unpack(tmp_path) / "data"
    store = Store(data, load_keyring(data).unlock(DOCTOR, PASSWORD), upgrade=False)
    with store.write() as connection:
        later = [("2030-01-01T00:00:00+00:00", f"{number:400}") for number in range(1000)]
        connection.exec_driver_sql(
            "INSERT INTO audit VALUES (NULL, ?, 'later', 'login', NULL, NULL, ?)", later
        )
    with store.snapshot() as connection:
        pages = connection.exec_driver_sql("PRAGMA page_count").scalar()
    store.close()
    rot(data / DATABASE, (pages - 6) * 4096 + 1000)
    assert not restore(tmp_path / "all.wzb", data, DOCTOR, PASSWORD).carried
    with reopen(data) as records:
        assert 500 < sum(entry.account == "later" for entry in records.audit.entries(most=10_000)) < 1000
        assert not breaks(records)


def test_merges_erasures_and_carried_entries_keep_the_chain_whole(trail, tmp_path):
    back_up(trail.session, tmp_path / "old.wzb")
    kept = trail.refiling.merge(trail.patients.by_number("1").id, signed(trail).patient.id)
    trail.patients.record_consent(kept.id, Consent(False))
    trail.refiling.erase(kept.id)
    assert not breaks(trail)
    trail.close()
    assert not restore(tmp_path / "old.wzb", trail.folder, DOCTOR, PASSWORD).trail_broken
    with reopen(trail.folder) as records:
        assert {"merged", "erased"} <= {entry.action for entry in records.audit.entries()}
        tamper(records.store, "DELETE FROM audit WHERE action = 'erased'")
        assert breaks(records)[0].startswith(MISSING)
