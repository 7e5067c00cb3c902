"""Kill the program at random moments, then look for anything that it had confirmed and has lost.

    python -m tests.benchmarks.records_kills [KILLS]

The victim's import uses no networks, so that the kills land in the storing.
"""

import itertools
import json
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from app.records.backup.make import back_up
from app.records.backup.restore import restore
from app.records.maintenance.verify import verify
from app.records.records import open_records
from app.records.storage import keyring
from app.records.storage.sealed import digest
from app.screening.result import Screening
from app.transfer.importing.archive import read_archive
from app.transfer.importing.imports import Imports
from models.intake import Intake
from tests.app.records.clinic import (
    DOCTOR,
    PASSWORD,
    QUICK_SCRYPT,
    found,
    noise_photo,
    photographed,
    register,
    render,
    signed,
)
from tests.victim import Victim

KILLS_A_STORE = 20  # then a new one, so that verifying stays quick
IMPORT_ROWS = 60
PHOTO_PX = 400


class NoNetworks:
    def screen(self, patient, shots):
        return Screening(patient, {}, {}), {}


def saving(records, folder):
    photo = noise_photo(side=PHOTO_PX)
    while True:
        visit = records.visits.open(register(records).id)
        yield {"visit": visit.id}
        visit = records.visits.save_intake(visit, Intake(weight_kg=70))
        yield {"visit": visit.id, "weight": 70}
        records.visits.add_photo(visit, "tongue", photo)
        yield {"visit": visit.id, "tongue": digest(photo.original)}


def signing(records, folder):
    visit = photographed(records)
    for weight in itertools.count(40):
        visit = records.visits.save_intake(visit, Intake(weight_kg=weight))
        visit = records.visits.save_results(visit, Screening(visit.intake, {}, {}), {})
        visit = records.reports.sign(visit, render)
        yield {"visit": visit.id, "version": visit.signed.version, "pdf": digest(render(visit.signed))}


def importing(records, folder):
    archive = read_archive(folder / "archive.csv")
    for number, row in enumerate(Imports(records.session, NoNetworks()).rows(archive)):
        assert row.problem is None, row.problem
        if row.outcome == "imported":
            yield {"number": f"A{number}"}
    yield from saving(records, folder)  # the archive is all in, and there must be something to kill


def backing_up(records, folder):
    while True:
        visit = signed(records)
        back_up(records.session, folder / "backup")
        yield {"backed_up": visit.id}


WORK = (saving, signing, importing, backing_up)


def timed(work, folder):
    for confirmed in work(open_records(folder / "data", DOCTOR, PASSWORD), folder):
        yield {**confirmed, "at": time.perf_counter()}


def kill_during(work, folder, chance):
    """Returns what the victim had confirmed."""
    victim = Victim(timed, work, folder)
    confirmed = [victim.hear() for _ in range(2)]
    time.sleep(chance.uniform(0, 2 * (confirmed[1]["at"] - confirmed[0]["at"])))
    assert victim.kill(), "it died of something else"
    return confirmed + victim.last_words()


def is_kept(records, confirmed):
    if number := confirmed.get("number"):
        patient = records.patients.by_number(number)
        lines = records.visits.of(patient.id) if patient else []
        return len(lines) == 1 and "tongue" in records.visits.get(lines[0].id, audited=False).photos
    visit = records.visits.get(confirmed.get("visit") or confirmed["backed_up"], audited=False)
    if "pdf" in confirmed:
        return digest(records.reports.pdf(visit.id, confirmed["version"])) == confirmed["pdf"]
    if "tongue" in confirmed:
        return digest(records.visits.original(visit.photos["tongue"])) == confirmed["tongue"]
    return visit.intake.weight_kg == confirmed["weight"] if "weight" in confirmed else True


def check(data, confirmed, tally):
    with open_records(data, DOCTOR, PASSWORD) as records:
        tally["unclean"] += not verify(records.session).ok
        tally["lost"] += sum(not is_kept(records, each) for each in confirmed)


def run(kills, seed=0):
    keyring.SCRYPT_COST, chance, tally = QUICK_SCRYPT, random.Random(seed), Counter(lost=0, unclean=0)
    for first in range(0, kills, KILLS_A_STORE):
        with tempfile.TemporaryDirectory() as scratch:
            folder, confirmed = Path(scratch), []
            records, _ = found(folder / "data")
            records.patients.warm()
            records.close()
            (folder / "t.jpg").write_bytes(noise_photo(side=PHOTO_PX).original)
            rows = "".join(f"A{number},t.jpg\n" for number in range(IMPORT_ROWS))
            (folder / "archive.csv").write_text(f"id,tongue\n{rows}")
            for number in range(first, min(first + KILLS_A_STORE, kills)):
                work = WORK[number % len(WORK)]
                confirmed += (new := kill_during(work, folder, chance))
                tally.update({work.__name__: 1, "confirmed": len(new)})
                check(folder / "data", confirmed, tally)
                if work is backing_up:
                    restore(folder / "backup", folder / f"restored {number}", DOCTOR, PASSWORD)
                    check(folder / f"restored {number}", new, tally)
    return tally


def main():
    tally = run(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
    print(json.dumps(tally))
    sys.exit(bool(tally["lost"] or tally["unclean"]))


if __name__ == "__main__":
    main()
