"""A clinic's side: its recipients, writing a cohort file for one, and remembering whom it has sent."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

import msgspec
import sqlalchemy as sql
from msgspec.structs import replace

from app.pooling.content import Heading, SharedPhoto, SharedVisit
from app.pooling.envelope import is_cohort_file, seal_into
from app.pooling.keys import Pseudonyms, signing_key
from app.pooling.partners import Partner, Recipient, fingerprint, latest_serial, load_partners
from app.pooling.selection import REASONS, Chosen, Selection, select
from app.records.access.rights import Right
from app.records.access.session import Transaction
from app.records.cancellation import Cancellation
from app.records.records import Records
from app.records.storage.keyring import folded
from app.records.storage.location import refuse_inside
from app.records.storage.schema import AnyRow, former_ids, recipients, sent_visits, visits
from app.records.storage.store import upsert
from app.records.stored_photo import shots
from app.records.visits.lost_files import PHOTO_NAMES
from app.records.visits.rows import load_visit, read_original
from app.screening.screener import Screener
from devices.setup import Setup
from resources.files import replacing
from resources.held_files import patiently
from resources.language import Text, UserError, joined, text
from resources.outputs import Recogniser, check_output

MOST_RECIPIENTS = 5  # they all have to fit on the consent form's second page


@dataclass(frozen=True)
class Waiting:
    """In patients: what the recipient holds, and no longer may."""

    withdrawn: int = 0
    faces: int = 0
    corrected: int = 0

    @property
    def line(self) -> Text | None:
        if self == Waiting():
            return None
        return text(
            "Waiting to be sent: {withdrawn} withdrawn, {faces} with the face withdrawn, "
            "{corrected} corrected.",
            **vars(self),
        )


@dataclass(frozen=True)
class Preview:
    """What a file would hold now. A photo may still fail the quality check."""

    patients: int
    visits: int
    faces: int  # patients
    left_out: dict[Text, int]  # patients, by reason
    waiting: Waiting

    @property
    def line(self) -> Text:
        counts = {"patients": self.patients, "visits": self.visits, "faces": self.faces}
        return text("Patients who go in: {patients}. Visits: {visits}. With their face: {faces}.", **counts)

    def lines(self) -> list[Text]:
        reasons = [
            text("Left out: {count} × “{reason}”", count=n, reason=why) for why, n in self.left_out.items()
        ]
        return [self.line, *reasons, *filter(None, [self.waiting.line])]


@dataclass
class _Written:
    visits: dict[str, bool] = field(default_factory=dict)  # by code, whether its face went
    refused: Counter[Text] = field(default_factory=Counter)  # photos


class Sending:
    """Only on the PC that keeps the records."""

    def __init__(self, records: Records) -> None:
        self._records, self._session, self._store = records, records.session, records.store

    @property
    def fingerprint(self) -> str:
        """This clinic's, for which a centre asks with its first file."""
        return fingerprint(signing_key(self._store).public_key().public_bytes_raw())

    def partners(self) -> list[Partner]:
        with self._session.read() as connection:
            return load_partners(connection)

    def add_recipient(self, recipient: Recipient, named_since: date | None = None) -> Recipient:
        """Only consents from `named_since` on were given for it.

        Without that day, it is today for a new recipient. A current one keeps its own, since a later day
        would withdraw its patients.
        """
        with self._session.transaction(Right.ADMINISTER) as tx:
            known = {it.recipient.id: it for it in load_partners(tx.sql)}
            old = known.pop(recipient.id, None)
            named_since = named_since or (old.named_since if old else None) or tx.at.date()
            if named_since > tx.at.date():
                raise UserError(text("The date {day} is in the future.", day=named_since.isoformat()))
            others = [folded(it.recipient.name) for it in known.values() if it.named_since]
            if folded(recipient.name) in others:
                raise UserError(
                    text(
                        "Another recipient is already called {name}, and has another key. End the sharing "
                        "with it first.",
                        name=recipient.name,
                    )
                )
            if len(others) >= MOST_RECIPIENTS:
                raise UserError(text("There can be at most {most} recipients.", most=MOST_RECIPIENTS))
            _save(tx, Partner(recipient, named_since, old.written_at if old else None))
            tx.log("recipient", detail=f"{recipient.name}\t{recipient.fingerprint}\t{named_since}")
        return recipient

    def end(self, recipient_id: str) -> None:
        """The forms no longer name it, and the next file withdraws everyone."""
        with self._session.transaction(Right.ADMINISTER) as tx:
            partner = _partner(tx.sql, recipient_id)
            _save(tx, replace(partner, named_since=None))
            tx.log("recipient", detail=partner.recipient.name)

    def ever_sent(self) -> set[str]:
        """The patients whose photos any recipient was ever sent, under the ids that they have today."""
        sent = sql.select(sent_visits.c.patient_id)
        merged = sql.select(former_ids.c.patient_id).where(former_ids.c.id.in_(sent))
        moved = sql.select(visits.c.patient_id).where(visits.c.id.in_(sql.select(sent_visits.c.visit_id)))
        with self._session.read() as connection:
            return set(connection.scalars(sql.union(sent, merged, moved)))

    def reminder(self) -> Text | None:
        due = []
        for partner in self.partners():
            their = sql.select(sent_visits.c.visit_id).filter_by(recipient_id=partner.recipient.id)
            if self._waiting(partner, select(self._store, partner, their)).line:
                due.append(text("{words}", words=partner.recipient.name))
        if not due:
            return None
        return text("Withdrawals or corrections are waiting to be sent to {names}.", names=due)

    def preview(self, recipient_id: str) -> Preview:
        with self._session.read(Right.ADMINISTER) as connection:
            partner = _partner(connection, recipient_id)
        selection = select(self._store, partner)
        left_out = {why: count for key, why in REASONS.items() if (count := selection.patients_left_out[key])}
        counts = len(selection.patients()), len(selection.chosen), len(selection.patients("face"))
        return Preview(*counts, left_out, self._waiting(partner, selection))

    def write(
        self,
        recipient_id: str,
        path: Path,
        screener: Screener,
        only_withdrawals: bool = False,
        progress: Cancellation | None = None,
        ours: Recogniser = is_cohort_file,
    ) -> Text:
        """Every file lists all that the recipient may hold, so a file that goes astray loses no withdrawal.

        With `only_withdrawals`, it has the pictures of corrected visits alone, and no new visit.
        """
        with self._session.transaction(Right.ADMINISTER) as tx:
            tx.trust_clock()
            partner = _partner(tx.sql, recipient_id)
        if not (site := self._records.settings().clinic_name):
            raise UserError(text("Give the clinic's name in Settings first. The recipient knows it by that."))
        refuse_inside(path, self._store.folder)
        check_output(path, ours)
        with self._store.copying:
            selection, held = select(self._store, partner), self._held(recipient_id)
            if not (selection.chosen or partner.written_at or held):
                raise UserError(text("No patient can be sent to this recipient yet."))
            waiting, codes = (
                self._waiting(partner, selection),
                sorted(selection.chosen),
            )  # in no order of time
            due = codes
            if only_withdrawals:
                theirs = {row.visit_id for row in held.values()}
                due = [it for it in codes if it not in held and selection.chosen[it].visit_id in theirs]
            with (
                self._store.read() as connection
            ):  # the time, in case a restore has forgotten the last serial
                serial = max(_last_serial(connection, recipient_id) + 1, int(tx.at.timestamp()))
            heading = Heading(site, serial, tx.at, self._records.practice, codes, selection.visits_left_out)
            written, progress = _Written(), progress or Cancellation()
            progress.total = len(due)

            def pieces() -> Iterator[bytes]:
                yield msgspec.msgpack.encode(heading)
                for code in due:
                    progress.step()
                    if shared := self._shared(partner, code, selection.chosen[code], screener, written):
                        yield msgspec.msgpack.encode(shared)

            with replacing(path) as partial:  # it is never in the clear, and need not fit in memory
                with patiently(partial.open, "wb") as file:
                    seal_into(file, pieces(), signing_key(self._store), partner.recipient.key)
                self._note_sent(recipient_id, selection, written, held, serial)
            self._note_finished(recipient_id, selection, held, serial)
        return _summary(partner.recipient, path, selection, written, waiting, only_withdrawals)

    def _shared(
        self, partner: Partner, code: str, chosen: Chosen, screener: Screener, written: _Written
    ) -> SharedVisit | None:
        """Through the very code that screens a visit. None if no photo of it can be used."""
        with self._store.read() as connection:
            visit = load_visit(connection, chosen.visit_id)
        pseudonyms, photos, cameras = Pseudonyms(self._store, partner.recipient), {}, {}
        taken = shots(
            visit.photos, visit.pre_shot.discoloured, lambda it: it.decode(read_original(self._store, it))
        )
        for view in chosen.facts.sources:
            try:
                examined = screener.examine(view, shot := taken[view]())
            except UserError:
                written.refused[text("The {what} is missing or damaged.", what=PHOTO_NAMES[view])] += 1
                continue
            seen, problems = examined.observation(), examined.result.problems
            # Even if a physician passed it: on a photo of another view, the tongue's mask may lie on a face.
            if seen is None or any(problem.code == "wrong_view" for problem in problems):
                written.refused[text("The {what} fails the quality check.", what=PHOTO_NAMES[view])] += 1
                continue
            photos[view], setup = SharedPhoto.of(seen), Setup.of(shot.photo.exif)
            cameras[view] = pseudonyms.of("camera", f"{setup.model} {setup.serial}")
        if not photos:
            return None
        written.visits[code] = "face" in photos
        sources = {view: chosen.facts.sources[view] for view in photos}
        return SharedVisit(code, replace(chosen.facts, sources=sources), cameras, photos)

    def _note_sent(
        self, recipient_id: str, selection: Selection, written: _Written, held: dict[str, AnyRow], serial: int
    ) -> None:
        """Before the file has its name, so that nobody is ever sent and not remembered."""
        with self._store.read() as connection:
            partner = _partner(connection, recipient_id)
        if not selection.chosen.keys() <= select(self._store, partner).chosen.keys():
            raise UserError(
                text("A patient's consent or record changed while the file was written. Write it again.")
            )
        chosen = [selection.chosen[code] for code in written.visits]
        with self._session.transaction(Right.ADMINISTER) as tx:
            for (code, face), it in zip(written.visits.items(), chosen, strict=True):
                ids = {"recipient_id": recipient_id, "patient_id": it.patient_id, "visit_id": it.visit_id}
                upsert(tx.sql, sent_visits, code=code, face=face, serial=serial, **ids)
            for code in (held.keys() & selection.chosen.keys()) - written.visits.keys():
                listed = sent_visits.update().filter_by(recipient_id=recipient_id, code=code)
                tx.sql.execute(listed, {"serial": serial})
            faces = {selection.chosen[code].patient_id for code, face in written.visits.items() if face}
            others = {it.patient_id for it in chosen} - faces
            if faces:
                tx.log_each("cohort_sent", sorted(faces), detail=f"{partner.recipient.name}\tface")
            if others or not faces:
                tx.log_each("cohort_sent", sorted(others), detail=partner.recipient.name)

    def _note_finished(
        self, recipient_id: str, selection: Selection, held: dict[str, AnyRow], serial: int
    ) -> None:
        """Once the file has its name, so that a withdrawal waits until then."""
        with self._session.transaction(Right.ADMINISTER) as tx:
            partner = _partner(tx.sql, recipient_id)
            _save(tx, replace(partner, written_at=tx.at), serial)
            if gone := {row.patient_id for code, row in held.items() if code not in selection.chosen}:
                tx.log_each("cohort_withdrawn", sorted(gone), detail=partner.recipient.name)

    def _held(self, recipient_id: str) -> dict[str, AnyRow]:
        """By code, the visits that were sent and have not been withdrawn."""
        with self._store.read() as connection:
            standing = sent_visits.c.serial >= latest_serial(connection, recipients, recipient_id)
            rows = connection.execute(
                sent_visits.select().filter_by(recipient_id=recipient_id).where(standing)
            )
            return {row.code: row for row in rows}

    def _waiting(self, partner: Partner, selection: Selection) -> Waiting:
        stale = [
            row for code, row in self._held(partner.recipient.id).items() if code not in selection.chosen
        ]
        now = {it.visit_id: it for it in selection.chosen.values()}
        withdrawn = {row.patient_id for row in stale if row.visit_id not in now}
        kept = [row for row in stale if row.patient_id not in withdrawn]
        faces = {row.patient_id for row in kept if row.face and "face" not in now[row.visit_id].facts.sources}
        return Waiting(len(withdrawn), len(faces), len({row.patient_id for row in kept} - faces))


def _partner(connection: sql.Connection, recipient_id: str) -> Partner:
    return next(it for it in load_partners(connection) if it.recipient.id == recipient_id)


def _save(tx: Transaction, partner: Partner, serial: int = 0) -> None:
    serial = serial or latest_serial(tx.sql, recipients, partner.recipient.id)
    upsert(tx.sql, recipients, id=partner.recipient.id, json=msgspec.json.encode(partner), serial=serial)


def _last_serial(connection: sql.Connection, recipient_id: str) -> int:
    """Also that of a file whose writing was not noted to its end."""
    begun = sql.select(sql.func.max(sent_visits.c.serial)).filter_by(recipient_id=recipient_id)
    return max(connection.scalar(begun) or 0, latest_serial(connection, recipients, recipient_id))


def _summary(
    recipient: Recipient, path: Path, selection: Selection, written: _Written, waiting: Waiting, only: bool
) -> Text:
    name, gone = recipient.name, sum(vars(waiting).values())
    if only or not selection.chosen:
        wrote = text(
            "Wrote the withdrawals and corrections for {name}. Patients: {gone}.", name=name, gone=gone
        )
    else:
        wrote = text(
            "Wrote the file for {name}. Patients: {patients}. Visits: {visits}. "
            "Withdrawn or corrected: {gone}.",
            name=name,
            patients=len({selection.chosen[code].patient_id for code in written.visits}),
            visits=len(written.visits),
            gone=gone,
        )
    lines = [wrote]
    if written.refused:
        reasons = [
            text("{count} × “{reason}”", count=n, reason=why) for why, n in written.refused.most_common()
        ]
        lines.append(text("Photos left out: {reasons}.", reasons=reasons))
    deliver = text("The station sends nothing itself, so deliver {path} to the centre.", path=str(path))
    return joined([*lines, deliver])
