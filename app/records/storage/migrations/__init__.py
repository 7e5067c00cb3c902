"""Alembic's migrations. Importing Alembic is slow, so this is loaded only when a schema is not today's."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from sqlalchemy import Connection

FOLDER = Path(__file__).parent


def is_known(revision: str) -> bool:
    return revision in {script.revision for script in ScriptDirectory(FOLDER).walk_revisions()}


def upgrade(connection: Connection, key: bytes) -> None:
    """Run inside the caller's transaction, so that a failed upgrade leaves the old schema."""
    config = Config(attributes={"connection": connection, "key": key})
    config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    command.upgrade(config, "head")
