import pytest

from app.screening.screener import Screener
from tests.released.clinic import Clinic, remeasure_all, unpack


@pytest.fixture
def released(tmp_path):
    return unpack(tmp_path / "released")


@pytest.fixture
def clinic(released):
    with Clinic.open(released / "data") as opened:
        yield opened


@pytest.fixture(scope="session")
def trends(tmp_path_factory):
    """By today's definitions, before any test has pretended to change them."""
    with Clinic.open(unpack(tmp_path_factory.mktemp("trends") / "released") / "data") as opened:
        remeasure_all(opened, Screener())
        return opened.trends()
