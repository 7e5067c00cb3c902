import pytest

from tests.devices.cameras.bench import simulated_body


@pytest.fixture
def body(tmp_path):
    pytest.importorskip("gphoto2")
    with simulated_body(tmp_path) as body:
        yield body
