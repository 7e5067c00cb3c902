"""Where the records are. Light to import, for the first screen."""

from pathlib import Path

from resources.language import UserError, text

KEYS, LEDGER, BACKUP_LOG = "keys.json", "erased.txt", "backup.json"
REPLACED = "replaced-"  # how the names begin of what a restore has set aside


def has_records(folder: Path) -> bool:
    return (folder / KEYS).exists()


def refuse_inside(path: Path, folder: Path) -> None:
    """A backup there would be lost with the records, and an export would lie there unencrypted."""
    if path.resolve().is_relative_to(folder.resolve()):
        raise UserError(
            text("{path} is inside the folder of the records. Choose another place.", path=str(path))
        )
