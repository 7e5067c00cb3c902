import pytest

from app.tables.reader import read_table


@pytest.fixture
def read(tmp_path):
    def from_bytes(data, wanted=()):
        (tmp_path / "table").write_bytes(data.encode() if isinstance(data, str) else data)
        return read_table(tmp_path / "table", wanted)

    return from_bytes
