import pytest

from resources.language import Language
from tests.app.ui.driver import Driver


@pytest.fixture(scope="module")
def seat(qapp):
    """One practice window for a module. Each test brings its own patient, as a morning does."""
    driver = Driver.start(None, Language("en"))
    driver.ready()
    yield driver
    driver.close()
