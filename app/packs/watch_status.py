"""What the latest look at a pack found. It holds counts and sums, and nothing of any one patient."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from msgspec import Struct

from app.packs.in_force import in_force
from app.packs.library import PackLibrary
from app.packs.stops import Stop
from app.records.access.rights import Right
from app.records.access.session import Transaction
from app.records.records import Records
from app.records.storage.store import Store, get_setting, put_setting
from models.monitoring.checks import Check
from models.risk.pack import Estimate, Manifest
from resources.language import UserError

LEARNED_FROM = 150  # visits; with fewer, the reference's own error would hide a changed lamp


class Diagnosed(Struct, frozen=True):
    """Patients by class."""

    found: list[int]
    expected: list[float]
    auc: Estimate | None


class Findings(Struct, frozen=True):
    activated_at: datetime
    patients: int = 0
    scored: int = 0
    learning: bool = False  # there is no reference yet
    diagnosed: Diagnosed | None = None
    checks: list[Check] = []
    new_cameras: list[str] = []

    @property
    def fault(self) -> Check | None:
        """The check that stops the pack."""
        return next((check for check in self.checks if check.alarm and check.stops), None)


@dataclass(frozen=True)
class WatchStatus:
    manifest: Manifest
    findings: Findings
    stop: Stop | None


def watch_statuses(records: Records) -> dict[str, WatchStatus]:
    """By condition, of those with an activation. In practice nothing is watched."""
    records.session.require(Right.CARE)
    statuses = {}
    for active in [] if records.practice else in_force(PackLibrary(records.folder)):
        manifest, at = active.pack.manifest, active.activation.at
        findings = load_findings(records.store, manifest.condition)
        current = findings if findings and findings.activated_at == at else Findings(at)
        with suppress(UserError):  # the pack is refused for it, and the page says so
            statuses[manifest.condition] = WatchStatus(manifest, current, active.stop)
    return statuses


def load_findings(store: Store, condition: str) -> Findings | None:
    with store.read() as connection:
        return get_setting(connection, f"watch {condition}", Findings)


def save_findings(tx: Transaction, condition: str, findings: Findings) -> None:
    put_setting(tx.sql, f"watch {condition}", findings)
