"""Checking a whole backup, by doing all that a restore of each snapshot would. It changes nothing."""

import tempfile
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from app.records.backup import layout
from app.records.backup.layout import BackupPath, DamagedBackup, Snapshot
from app.records.backup.staging import Access, Credentials, assemble, file_rows
from app.records.maintenance.verify import audit_problems, problems_line
from app.records.storage.erasure import erased_ids
from app.records.storage.faults import disk_faults
from app.records.storage.sealed import digest
from app.records.storage.store import Step
from app.records.visits.lost_files import given_up, name_lost
from resources.files import temporary_folder
from resources.language import Text, text


@dataclass(frozen=True)
class BackupCheck:
    snapshots: int
    files: int
    problems: list[Text]

    @property
    def summary(self) -> Text:
        counts = {"snapshots": self.snapshots, "files": self.files}
        if self.problems:
            return problems_line(self.problems)
        return text("The backup is verified. Snapshots: {snapshots}. Photos and reports: {files}.", **counts)


def check_backup(source: Path, name: str, secret: str, step: Step = lambda: None) -> BackupCheck:
    """A backup file or folder, or one snapshot of a folder. It needs no records beside it."""
    with layout.opened(source) as (root, latest), disk_faults(source):
        names = [latest] if source.is_file() else layout.snapshots(root)[::-1]
        access = _access(root, names, Credentials(name, secret))
        erased, problems, admitted = erased_ids(root), [], False
        settled: set[str] = set()  # lost files that have been reported, or given up

        @cache
        def sum_of(file: str) -> str:
            step()
            return digest(layout.read(root, file))

        for each in names:
            try:
                snapshot = Snapshot.read(root, each)
                contents = snapshot.contents(access.key)
                with (
                    temporary_folder(Path(tempfile.gettempdir()), "wangzhen-check-") as stage,
                    closing(assemble(root, each, contents, access.key, stage, step)) as store,
                ):
                    if not admitted:
                        access.require_administrator(store)
                        admitted = True
                    rows = [row for row in file_rows(store) if row.owner_id not in erased]
                    lost = {row.name for row in rows if sum_of(row.name) != row.sealed_sha256}
                    settled |= given_up(store)
                    if each == names[0]:
                        problems += name_lost(store, sorted(lost - settled)) + audit_problems(store, step)
                        settled |= lost
                    elif unexpected := lost - settled - contents.lost:  # the latest may have it again
                        raise DamagedBackup(min(unexpected))
                if snapshot.keyring.damaged:
                    raise DamagedBackup(each)
            except DamagedBackup as error:
                problems.append(text("{snapshot} is damaged at {part}.", snapshot=each, part=error.part))
        return BackupCheck(len(names), sum_of.cache_info().currsize, problems)


def _access(root: BackupPath, names: list[str], credentials: Credentials) -> Access:
    """By the latest keyring that is intact."""
    for name in names[:-1]:
        with suppress(DamagedBackup):
            if not (snapshot := Snapshot.read(root, name)).keyring.damaged:
                return credentials.require(snapshot, name)
    return credentials.require(Snapshot.read(root, names[-1]), names[-1])
