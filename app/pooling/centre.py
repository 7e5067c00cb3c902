"""A study centre's side: receiving cohort files, dropping what they withdraw, and the cohort that is left."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import msgspec
import sqlalchemy as sql
from msgspec.structs import replace

from app.pooling.cohort import PooledCohort, PooledVisit, ReceivedVisit
from app.pooling.content import Heading, SharedVisit, VisitFacts
from app.pooling.envelope import DamagedFile, unsealed
from app.pooling.keys import is_recipient_file, receiving_key, recipient_file
from app.pooling.partners import Recipient, Site, latest_serial, load_sites, require_fingerprint
from app.pooling.selection import REASONS
from app.records.access.rights import Right
from app.records.access.session import Transaction
from app.records.cancellation import Cancellation
from app.records.records import Records
from app.records.storage.erasure import erase
from app.records.storage.keyring import folded
from app.records.storage.schema import files, received_visits, sites, withdrawn_photos
from app.records.storage.store import get_setting, new_id, put_setting, upsert
from app.records.visits.cohort import outcomes
from models.intake import one_line
from models.measurements.versions import view_has_changed
from models.risk.eligibility import VIEW_NAMES, intake_objection
from models.risk.pack import Pack
from models.risk.result import CONDITIONS, class_name
from models.subject import View
from models.training.data.cohort import SHA256_DIGITS
from resources.files import SHARED
from resources.language import Text, UserError, text
from resources.outputs import Recogniser, write_output

_CENTRE = "study centre"
_BATCH = 20  # visits in one transaction, so that a nurse's save never waits long


@dataclass(frozen=True)
class SiteSummary:
    site: Site
    patients: int
    faces: int  # patients
    outcomes: dict[str, Counter[str]]  # patients, by condition and diagnosis

    @property
    def id(self) -> str:
        return self.site.id


class StudyCentre:
    """Only on the PC that keeps the records."""

    def __init__(self, records: Records) -> None:
        self._practice, self._session, self._store = records.practice, records.session, records.store

    def identity(self) -> Recipient | None:
        with self._session.read() as connection:
            return get_setting(connection, _CENTRE, Recipient)

    def establish(self, name: str, contact: str) -> Recipient:
        """Done again, it changes the name or the contact, and so the fingerprint, but not the key."""
        labels = text("Name of the study centre"), text("Contact for patients")
        name, contact = (_printable(*each) for each in zip((name, contact), labels, strict=True))
        recipient = Recipient(name, contact, receiving_key(self._store).public_key().public_bytes_raw())
        with self._session.transaction(Right.ADMINISTER) as tx:
            put_setting(tx.sql, _CENTRE, recipient)
            tx.log("centre", detail=f"{name}\t{recipient.fingerprint}")
        return recipient

    def save_recipient_file(self, path: Path, ours: Recogniser = is_recipient_file) -> None:
        self._session.require(Right.ADMINISTER)
        if (recipient := self.identity()) is None:
            raise UserError(text("Set up the study centre first."))
        write_output(path, recipient_file(recipient), ours, SHARED)

    def stranger(self, path: Path) -> Site | None:
        """The file's sender, if it is new here. Its fingerprint must then be asked for."""
        with self._opened(path) as (site, _, _):
            return None if self._is_known(site) else site

    def receive(self, path: Path, fingerprint: str = "", progress: Cancellation | None = None) -> Text:
        """A file that is not whole changes nothing. One that was stopped can be received again."""
        progress = progress or Cancellation()
        with self._store.copying:
            with self._opened(path) as (site, heading, shared):
                self._require_trusted(site, fingerprint)
                progress.total = 2 * len(heading.codes)
                for _ in shared:
                    progress.step()
            with self._opened(path) as (site, heading, shared):
                self._require_trusted(site, fingerprint)  # the file could have been swapped
                before = self._visits_of(site.id)
                self._drop(site, heading, before, "cohort_received")
                held = {it.code for it in before.values()}
                while batch := list(islice(shared, _BATCH)):
                    with self._session.transaction(Right.ADMINISTER) as tx:
                        for visit in batch:
                            progress.step()
                            if visit.code not in held:
                                held.add(_keep(tx, site, visit))
        earlier, now = (
            {it.facts.patient for it in each.values()} for each in (before, self._visits_of(site.id))
        )
        return text(
            "Received from {name}. Patients now held: {patients}. New: {new}. Withdrawn and deleted: {gone}.",
            name=site.name,
            patients=len(now),
            new=len(now - earlier),
            gone=len(earlier - now),
        )

    def remove(self, site: Site) -> None:
        """With all its patients. Only a file that it writes later is received again."""
        with self._store.copying:
            with self._session.read(Right.ADMINISTER) as connection:
                serial = latest_serial(connection, sites, site.id) + 1
            nobody = Heading(site.name, serial, site.written_at, self._practice, [], {})
            self._drop(replace(site, removed=True), nobody, self._visits_of(site.id), "site_removed")

    def sites(self) -> list[SiteSummary]:
        summaries = []
        for site in self._sites():
            facts = [it.facts for it in self._visits_of(site.id).values()]
            found: dict[str, Counter[str]] = defaultdict(Counter)
            for _, condition, value in {(it.patient, *each) for it in facts for each in it.diagnoses.items()}:
                found[condition][value] += 1
            faces = {it.patient for it in facts if "face" in it.sources}
            summaries.append(SiteSummary(site, len({it.patient for it in facts}), len(faces), dict(found)))
        return summaries

    def counts(
        self, views_by_condition: Mapping[str, Collection[View]]
    ) -> dict[str, dict[str, dict[str, int]]]:
        """By condition, site and outcome, the patients whom a model of these photos could learn from."""
        eligible = {
            (condition, site.name, visit.facts.diagnoses[condition], visit.facts.patient)
            for site in self._sites()
            for visit in self._visits_of(site.id).values()
            for condition, views in views_by_condition.items()
            if not (_lack(visit, condition, views) or intake_objection(condition, visit.facts.intake))
        }
        found: dict[str, dict[str, dict[str, int]]] = {condition: {} for condition in views_by_condition}
        for condition, name, outcome, _ in sorted(eligible):
            found[condition].setdefault(name, dict.fromkeys(outcomes(condition), 0))[outcome] += 1
        return found

    def _sites(self) -> list[Site]:
        with self._session.read() as connection:
            return load_sites(connection)

    def cohort(self, condition: str, views: Collection[View]) -> PooledCohort:
        with self._session.transaction(Right.ADMINISTER) as tx:
            tx.log("cohort", detail=condition)
        with self._store.copying:  # not while a file is half received
            return self._cohort(condition, views)

    def withdrawal_notice(self, pack: Pack) -> Text | None:
        """A photo that came back, as after a correction or a new consent, no longer counts as withdrawn."""
        with self._session.read() as connection:
            withdrawn = connection.execute(withdrawn_photos.select()).all()
        if not withdrawn:
            return None
        from models.training.data.membership import Members  # with SciPy, which the window does without

        if not (members := Members.load(pack.folder)):
            return None
        if count := len({row.pseudonym for row in withdrawn if members.has_any([row.sha256])}):
            return text(
                "Patients who have been withdrawn since it was trained on them: {count}. Train it again.",
                count=count,
            )
        return None

    def _cohort(self, condition: str, views: Collection[View]) -> PooledCohort:
        query = sql.select(received_visits, files.c.key, files.c.sha256).join_from(received_visits, files)
        visits, left_out = [], Counter[Text]()
        with self._session.read() as connection:
            for site in load_sites(connection):
                left_out.update({REASONS[key]: n for key, n in site.left_out.items() if key in REASONS})
                for row in connection.execute(query.where(received_visits.c.site_id == site.id)):
                    visit = msgspec.json.decode(row.json, type=ReceivedVisit)
                    if reason := _lack(visit, condition, views):
                        left_out[reason] += 1
                    else:
                        visits.append(PooledVisit(site.name, visit, self._store.file(row)))
        visits.sort(key=lambda it: (it.visit.facts.month, it.visit.code))
        return PooledCohort(condition, tuple(views), visits, left_out.most_common())

    @contextmanager
    def _opened(self, path: Path) -> Iterator[tuple[Site, Heading, Iterator[SharedVisit]]]:
        self._session.require(Right.ADMINISTER)
        try:
            with unsealed(path, receiving_key(self._store)) as (sender, pieces):
                heading = msgspec.msgpack.decode(next(pieces, b""), type=Heading)
                site = Site(heading.site, sender, heading.written_at, heading.left_out)
                self._require_acceptable(path, site, heading)
                yield site, heading, _checked(path, heading, pieces)
        except msgspec.DecodeError:
            raise DamagedFile(path) from None

    def _require_acceptable(self, path: Path, site: Site, heading: Heading) -> None:
        if heading.practice != self._practice:
            raise UserError(text("Files of practice mode and of real records cannot be mixed."))
        with self._store.read() as connection:
            serial, known = latest_serial(connection, sites, site.id), load_sites(connection)
        if any(it.id != site.id and folded(it.name) == folded(site.name) for it in known):
            raise UserError(
                text(
                    "{name} says that it comes from {site}, but is not signed with that site's key. If the "
                    "site has new records, remove it here first.",
                    name=path.name,
                    site=site.name,
                )
            )
        if heading.serial < serial:
            raise UserError(
                text(
                    "{name} is older than what is known of {site}, and could bring back patients who were "
                    "withdrawn. Ask for a new file.",
                    name=path.name,
                    site=site.name,
                )
            )

    def _is_known(self, site: Site) -> bool:
        with self._store.read() as connection:
            return any(it.id == site.id for it in load_sites(connection))

    def _require_trusted(self, site: Site, fingerprint: str) -> None:
        if not (fingerprint or self._is_known(site)):
            raise UserError(
                text(
                    "This is the first file from {site}. Ask it for its fingerprint, and give that.",
                    site=site.name,
                )
            )
        if fingerprint:
            require_fingerprint(fingerprint, site.fingerprint)

    def _visits_of(self, site_id: str) -> dict[str, ReceivedVisit]:
        with self._store.read() as connection:
            rows = connection.execute(received_visits.select().filter_by(site_id=site_id))
            return {row.id: msgspec.json.decode(row.json, type=ReceivedVisit) for row in rows}

    def _drop(self, site: Site, heading: Heading, held: dict[str, ReceivedVisit], action: str) -> None:
        """As a patient is erased: with the cached features, from the backups, and again after a restore."""
        listed = set(heading.codes)
        gone = {owner: it.facts for owner, it in held.items() if it.code not in listed}
        staying = {sha for owner, it in held.items() if owner not in gone for sha in _sums(it.facts)}
        with self._store.writing:
            with self._session.transaction(Right.ADMINISTER) as tx:
                upsert(tx.sql, sites, id=site.id, json=msgspec.json.encode(site), serial=heading.serial)
                for facts in gone.values():
                    for sha256 in _sums(facts) - staying:
                        upsert(tx.sql, withdrawn_photos, sha256=sha256, pseudonym=facts.patient)
                tx.log(action, detail=f"{site.name}\t{site.fingerprint}\t−{len(gone)}")
            if gone:
                erase(self._store, gone.keys())


def outcome_lines(summaries: Collection[SiteSummary]) -> list[tuple[Text, Text]]:
    """Each condition that these sites diagnosed, and how many patients have each outcome."""
    lines = []
    for condition, name in CONDITIONS.items():
        if found := sum((it.outcomes.get(condition, Counter()) for it in summaries), Counter[str]()):
            each = [
                text("{name}: {value}", name=class_name(label), value=found[label])
                for label in outcomes(condition)
            ]
            lines.append((name, text("{words}", words=each)))
    return lines


def _printable(words: str, label: Text) -> str:
    return one_line("".join(it if it.isprintable() else " " for it in words), label, required=True)


def _checked(path: Path, heading: Heading, pieces: Iterator[bytes]) -> Iterator[SharedVisit]:
    listed = set(heading.codes)
    for piece in pieces:
        visit = msgspec.msgpack.decode(piece, type=SharedVisit)
        facts = visit.facts
        whole = visit.photos and visit.photos.keys() == facts.sources.keys() == visit.cameras.keys()
        known = all(value in outcomes(condition) for condition, value in facts.diagnoses.items())
        if not (visit.code in listed and whole and known):
            raise DamagedFile(path)
        yield visit


def _keep(tx: Transaction, site: Site, visit: SharedVisit) -> str:
    owner, kept = new_id(), ReceivedVisit(visit.code, visit.facts, visit.cameras)
    file = tx.store.keep_file(tx.sql, owner, msgspec.msgpack.encode(visit.photos))
    row = {"id": owner, "site_id": site.id, "json": msgspec.json.encode(kept), "file": file}
    tx.sql.execute(received_visits.insert(), row)
    tx.sql.execute(withdrawn_photos.delete().where(withdrawn_photos.c.sha256.in_(_sums(visit.facts))))
    return visit.code


def _sums(facts: VisitFacts) -> set[str]:
    return {source[:SHA256_DIGITS] for source in facts.sources.values()}


def _lack(visit: ReceivedVisit, condition: str, views: Collection[View]) -> Text | None:
    facts = visit.facts
    if condition not in facts.diagnoses:
        return REASONS["diagnosis"]
    if absent := [VIEW_NAMES[view] for view in views if view not in facts.sources]:
        return text("Still needed: {missing}.", missing=absent)
    if any(view_has_changed(view, facts.measurements_version) for view in views):
        return text("Its site measured it with another version of Wangzhen.")
    return None
