import pytest

from app.records.storage import keyring
from tests.app.records.clinic import QUICK_SCRYPT, Clock, found


@pytest.fixture(autouse=True)
def quick_passwords(monkeypatch):
    monkeypatch.setattr(keyring, "SCRYPT_COST", QUICK_SCRYPT)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def founded(tmp_path, clock, quick_passwords):
    records, code = found(tmp_path / "病历 100%", clock, tmp_path / "backups")
    with records:
        yield records, code


@pytest.fixture
def records(founded):
    return founded[0]


@pytest.fixture
def code(founded):
    return founded[1]
