"""Photos and reports that are lost: whose they are, and which of them an administrator has given up."""

from collections.abc import Collection, Iterable

import sqlalchemy as sql

from app.records.access.rights import Right
from app.records.access.session import Session
from app.records.storage.schema import files, photos, reports, tray
from app.records.storage.store import Store, get_setting, put_setting
from app.records.visits.lost_files import PHOTO_NAMES, lost
from app.records.visits.rows import load_visit
from resources.language import Text, text

_GIVEN_UP = "files given up"


def is_stored(store: Store, name: str) -> bool:
    with store.read() as connection:
        return connection.scalar(sql.select(files.c.name).filter_by(name=name)) is not None


def name_lost(store: Store, names: Iterable[str]) -> list[Text]:
    """A sentence for each, with the patient and the visit where it has one."""
    with store.read() as connection:
        return [text("{sentence} ({file})", sentence=_whose(store, connection, it), file=it) for it in names]


def given_up(store: Store) -> set[str]:
    with store.read() as connection:
        return get_setting(connection, _GIVEN_UP, set[str]) or set()


def give_up(session: Session, names: Collection[str]) -> None:
    """They no longer fail a backup or a check, and are still put back if a copy ever turns up."""
    with session.transaction(Right.ADMINISTER) as tx:
        earlier = get_setting(tx.sql, _GIVEN_UP, set[str]) or set()
        for name in sorted(set(names) - earlier):
            tx.log("given_up", detail=name)
        put_setting(tx.sql, _GIVEN_UP, earlier.union(names))


def given_up_line(count: int) -> Text:
    return text("Files given up as lost: {count}.", count=count)


def _whose(store: Store, connection: sql.Connection, name: str) -> Text:
    for table in (photos, reports):
        if row := connection.execute(table.select().filter_by(file=name)).first():
            what = PHOTO_NAMES[row.view] if table is photos else text("signed report")
            return lost(load_visit(connection, row.visit_id, even_frozen=True), what)
    if connection.execute(tray.select().filter_by(file=name)).first():
        return text("An unassigned photo is missing or damaged.")
    return text("A file of the station is damaged.")
