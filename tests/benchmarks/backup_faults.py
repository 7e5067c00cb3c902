"""Strike a store and its backups with random faults, and restore every backup that reports success.

    python -m tests.benchmarks.backup_faults [FAULTS] [--seed N] [--as-if-large]

A clinic works, up to three faults strike, and it backs up in one of the four ways. A fault is a changed byte
anywhere in any file of the store or the backups, a disk that is absent or goes midway, or a kill during a
backup. What is not mended stays for the next round. The restored records must equal what was stored before
the faults, and open with the recovery code and with each password.

`--as-if-large` treats the store as too large to be read whole every hour. Its automatic backups then do not
say "verified", and the tally shows how many of them lacked something.
"""

import argparse
import json
import random
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from app.records.backup import make
from app.records.backup.make import RereadDepth, back_up
from app.records.backup.restore import restore
from app.records.entities import Consent
from app.records.records import open_records
from app.records.storage import keyring
from resources.language import UserError
from tests.app.records.clinic import (
    DOCTOR,
    NURSE,
    NURSE_PASSWORD,
    PASSWORD,
    QUICK_SCRYPT,
    Clock,
    found,
    register,
    signed,
)
from tests.app.records.mishaps import Disk, add_pack, everything, restored, rot
from tests.victim import Victim

FAULTS_A_STORE = 20
FIRST_VISITS = 20
KINDS = ("store", "store", "backup", "backup", "disk", "kill")
WAYS = (RereadDepth.WHOLE, RereadDepth.DAILY, RereadDepth.CLOSING, "file")


class Clinic:
    def __init__(self, folder, chance, tally):
        self.data, self.usb, self.chance, self.tally = folder / "data", folder / "usb", chance, tally
        self.disk, self.clock, self.files = Disk(self.usb), Clock(), {}
        records, self.code = found(self.data, self.clock, self.usb)
        with records:
            add_pack(self.data)
            self.people = [signed(records, seed=number).patient.id for number in range(FIRST_VISITS)]
            records.refiling.erase(self.people.pop())
            self.nurse_password = NURSE_PASSWORD
            for way in ("file", RereadDepth.WHOLE):
                self.back_up(records, way)

    def open(self):
        return open_records(self.data, DOCTOR, PASSWORD, self.clock)

    def out(self, way):
        return self.usb / "all.wzb" if way == "file" else self.usb

    def back_up(self, records, way, step=lambda: None):
        return back_up(records.session, self.out(way), step, RereadDepth.WHOLE if way == "file" else way)

    def work(self):
        """Returns all that is stored afterwards."""
        chance = self.chance
        self.clock.ahead += timedelta(hours=chance.choice((1, 1, 24)))
        with self.open() as records:
            for _ in range(chance.randrange(3)):
                self.people.append(signed(records, register(records), chance.randrange(1000)).patient.id)
            if chance.random() < 0.2:
                records.patients.record_consent(chance.choice(self.people), Consent(False))
            if chance.random() < 0.2:
                records.refiling.erase(self.people.pop(chance.randrange(len(self.people))))
            if chance.random() < 0.2:
                self.nurse_password = f"password {chance.random()}"
                records.accounts.reset_password(NURSE, self.nurse_password)
            rows, files, *rest = everything(records)
        # Each file as it first was, since one that has rotted may not have been found yet.
        return rows, {name: self.files.setdefault(name, data) for name, data in files.items()}, *rest

    def flip(self, folder):
        """Each sort of file is as likely as another, so the one keyring is hit as often as all photos."""
        sorts = defaultdict(list)
        for path in sorted(folder.rglob("*")):
            if path.is_file() and path.stat().st_size:
                parts = [part for part in path.relative_to(folder).parts if "wangzhen-" not in part]
                sorts[parts[0]].append(path)
        sort = self.chance.choice(sorted(sorts))
        rot(self.chance.choice(sorts[sort]), self.chance.getrandbits(40), self.chance.randrange(1, 256))
        self.tally[f"flipped in {folder.name}/{sort}"] += 1

    def backing_up(self, way):
        with suppress(UserError):
            records = self.open()
            yield "open"
            while True:
                self.back_up(records, way)

    def kill(self, way):
        """At a random moment of backups that follow each other."""
        victim = Victim(self.backing_up, way)
        with suppress(EOFError):  # the records may be too damaged to open
            victim.hear()
        time.sleep(self.chance.uniform(0, 0.08))
        self.tally["killed" if victim.kill() else "failed before the kill"] += 1

    def round(self, kinds):
        """False if the records are beyond use, and a new clinic is needed."""
        stored, way, step = self.work(), self.chance.choice(WAYS), lambda: None
        for kind in kinds:
            if kind == "kill":
                self.kill(self.chance.choice(WAYS))
            elif kind != "disk":
                self.flip(self.data if kind == "store" else self.usb)
        if "disk" in kinds:
            self.tally["disk gone"] += 1
            if way != "file" and self.chance.random() < 0.5:
                self.disk.unplug()
            else:
                step = self.disk.unplugging_at(self.chance.randrange(4))
        done = self.attempt(way, step, stored)
        if self.disk.unplugged:
            self.tally["wrong"] += bool(self.disk.plug_in()) or done
            done = self.attempt(way, lambda: None, stored)
        return done or self.attempt(RereadDepth.WHOLE, lambda: None, stored) or self.recover()

    def attempt(self, way, step, stored):
        try:
            with self.open() as records:
                copied = self.back_up(records, way, step)
        except UserError as error:
            self.tally[f"refused: {error.message.english[:34]}"] += 1
            return False
        if self.disk.unplugged:
            return True
        whole = False
        source = self.out(way)
        with suppress(UserError), restored(source, self.code) as records:
            whole = everything(records) == stored and records.log_in(NURSE, self.nurse_password)
        self.tally["verified" if copied.verified else "not called verified"] += 1
        self.tally["wrong" if copied.verified else "not called verified, and lacking"] += not whole
        return True

    def recover(self):
        """As an administrator would: from the latest backup that restores. There must be one."""
        for source in [*sorted(self.usb.glob("*/snapshots/*.wzb"), reverse=True), self.out("file")]:
            with suppress(UserError):
                restore(source, self.data, DOCTOR, PASSWORD)
                self.tally["restored after a refusal"] += 1
                break
        else:
            self.tally["nothing to restore"] += 1
        return False


def run(faults, seed=0):
    keyring.SCRYPT_COST, chance, tally = QUICK_SCRYPT, random.Random(seed), Counter(wrong=0)
    while tally["faults"] < faults:
        with tempfile.TemporaryDirectory() as scratch:
            clinic, last = Clinic(Path(scratch), chance, tally), min(tally["faults"] + FAULTS_A_STORE, faults)
            while left := last - tally["faults"]:
                kinds = chance.choices(KINDS, k=min(chance.choice((1, 1, 2, 3)), left))
                kinds = [kind for at, kind in enumerate(kinds) if kind != "disk" or "disk" not in kinds[:at]]
                tally["faults"] += len(kinds)
                if not clinic.round(kinds):
                    break
    return tally


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("faults", type=int, nargs="?", default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--as-if-large", action="store_true")
    arguments = parser.parse_args()
    if arguments.as_if_large:
        make.SMALL_BYTES = dict.fromkeys(make.SMALL_BYTES, 0)
    tally = run(arguments.faults, arguments.seed)
    print(json.dumps(dict(sorted(tally.items())), ensure_ascii=False, indent=1))
    sys.exit(bool(tally["wrong"]))


if __name__ == "__main__":
    main()
