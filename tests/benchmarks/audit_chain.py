"""The audit chain on the million entries of 100,000 visits: `python -m tests.benchmarks.audit_chain`."""

import shutil
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

from app.records.access.audit_chain import AuditChain, AuditRow
from app.records.maintenance.verify import audit_problems
from app.records.storage.keyring import load_keyring
from app.records.storage.store import DATABASE, Store, local_time, new_id
from tests.app.records.clinic import DOCTOR, PASSWORD
from tests.released.clinic import RELEASED

VISITS, ENTRIES_A_VISIT, SINGLE_ENTRIES = 100_000, 10, 5_000


@contextmanager
def timed(what, unit="s", scale=1.0):
    started, busy = time.perf_counter(), time.process_time()
    yield
    seconds, busy = time.perf_counter() - started, time.process_time() - busy
    print(f"{what}: {seconds * scale:.2f} {unit}, of which {busy * scale:.2f} on the processor")


def main():
    with tempfile.TemporaryDirectory() as scratch:
        shutil.unpack_archive(RELEASED / "imported-0001.zip", scratch)
        data, at = Path(scratch, "data"), local_time().isoformat()
        with closing(Store(data, load_keyring(data).unlock(DOCTOR, PASSWORD), upgrade=False)) as store:
            with store.write() as connection:
                for _ in range(VISITS):
                    entry = AuditRow(at, DOCTOR, "saw_visit", new_id(), new_id())
                    connection.exec_driver_sql(
                        "INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?, ?)", [entry] * ENTRIES_A_VISIT
                    )
            store.checkpoint()
            before = (data / DATABASE).stat().st_size
            with timed("Upgrading"):
                store.upgrade_schema()
                store.checkpoint()
            print(f"The database grew by {((data / DATABASE).stat().st_size - before) / 1e6:.0f} MB")
            with store.write() as connection, timed("Adding one entry", "ms", 1000 / SINGLE_ENTRIES):
                for _ in range(SINGLE_ENTRIES):
                    AuditChain(connection, store.key).append([entry])
            with timed("Checking"):
                assert not audit_problems(store, lambda: None)


if __name__ == "__main__":
    main()
