import pytest

from tests.released.clinic import Clinic, unpack


@pytest.fixture
def released(tmp_path):
    return unpack(tmp_path / "released")


@pytest.fixture
def clinic(released):
    with Clinic.open(released / "data") as opened:
        yield opened
