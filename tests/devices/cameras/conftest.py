import pytest

from tests.devices.cameras.bench import simulated_body
from tests.devices.cameras.digicam_server import running


@pytest.fixture
def body(tmp_path):
    pytest.importorskip("gphoto2")
    with simulated_body(tmp_path) as body:
        yield body


@pytest.fixture
def program(tmp_path, monkeypatch):
    with running(tmp_path, monkeypatch) as program:
        yield program
