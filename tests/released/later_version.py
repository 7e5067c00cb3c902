"""Later versions of the measurements, which really compute something else."""

from app.screening import screener
from models.measurements import versions

YELLOWER, MORE_CRACKS = 5.0, 0.01


def record(monkeypatch, *names):
    monkeypatch.setattr(versions, "CHANGES", [*versions.CHANGES, names])


def shift(monkeypatch, ending, amount):
    """Adds to every measurement whose key ends so, and does not record it."""
    before = screener.measure

    def measure(*seen):
        return {key: it + amount if key.endswith(ending) else it for key, it in before(*seen).items()}

    monkeypatch.setattr(screener, "measure", measure)


def yellower(monkeypatch):
    """Every b* of both views rises. The clinic's pack reads those of the tongue."""
    shift(monkeypatch, ".lab_b", YELLOWER)
    record(monkeypatch, "*.lab_b")


def more_cracks(monkeypatch):
    shift(monkeypatch, "tongue.crack_share", MORE_CRACKS)
    record(monkeypatch, "tongue.crack_share")
