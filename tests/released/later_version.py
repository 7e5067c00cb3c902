"""Later versions of the measurements, which really compute something else."""

from models.measurements import values, versions

YELLOWER = 5.0


def record(monkeypatch, *names):
    monkeypatch.setattr(versions, "CHANGES", [*versions.CHANGES, names])


def yellower(monkeypatch):
    """Every b* of both views rises. The clinic's pack reads those of the tongue."""
    before = values.colour_values

    def colour_values(*pixels):
        found = before(*pixels)
        return found | {"lab_b": found["lab_b"] + YELLOWER}

    monkeypatch.setattr(values, "colour_values", colour_values)
    record(monkeypatch, "*.lab_b")


def fainter_cracks(monkeypatch):
    """Fainter grooves count towards the share under cracks, which the clinic's pack does not read."""
    before = values.long_grooves
    monkeypatch.setattr(values, "long_grooves", lambda grooves: before(grooves, 0.002))
    record(monkeypatch, "tongue.crack_share")
