import shutil

import pytest

from app.screening.screener import Screener
from tests.released.clinic import Clinic, remeasure_all, unpack
from tests.released.upgraded import activate, refit_body_colour, train_like_the_released_pack


@pytest.fixture
def released(tmp_path):
    return unpack(tmp_path / "released")


@pytest.fixture
def clinic(released):
    with Clinic.open(released / "data") as opened:
        yield opened


@pytest.fixture(scope="session")
def upgraded_once(tmp_path_factory):
    """Made before any test has pretended to change the measurements."""
    data, screener = unpack(tmp_path_factory.mktemp("upgraded") / "released") / "data", Screener()
    with Clinic.open(data) as opened:
        remeasure_all(opened, screener)
        refit_body_colour(opened, screener)
    return data


@pytest.fixture
def upgraded(upgraded_once, tmp_path):
    """The clinic with its values and grades at today's version, so that a next change can show."""
    with Clinic.open(shutil.copytree(upgraded_once, tmp_path / "upgraded")) as opened:
        yield opened


@pytest.fixture(scope="session")
def trends(upgraded_once):
    """By today's definitions."""
    with Clinic.open(upgraded_once) as opened:
        return opened.trends()


@pytest.fixture(scope="session")
def new_pack(upgraded_once, tmp_path_factory):
    pytest.importorskip("timm")
    with Clinic.open(upgraded_once) as opened:
        return train_like_the_released_pack(opened, Screener(), tmp_path_factory.mktemp("training"))


@pytest.fixture
def retrained(upgraded, new_pack):
    """With a pack of today's in the released one's place."""
    activate(upgraded, new_pack)
    return upgraded
