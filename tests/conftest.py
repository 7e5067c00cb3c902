import gc
import os
from contextlib import nullcontext
from pathlib import Path

import pytest
from hypothesis import settings

from app.cli import main

pytest_plugins = ["pytester", "tests.guards"]

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: takes so long under Wine that CI runs it only on Linux")


def pytest_collection_finish():
    gc.freeze()  # or each of the many collections would walk through torch and every other library


@pytest.fixture(scope="session")
def datasets():
    """The folder of real photos and tables, which are not part of the project."""
    folder = os.environ.get("WANGZHEN_DATASETS")
    if not folder:
        pytest.skip("WANGZHEN_DATASETS is not set")
    return Path(folder).resolve()


@pytest.fixture(scope="session", autouse=True)
def own_user_folders(tmp_path_factory):
    """So that no test finds the developer's own records, or writes to their log."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("XDG_DATA_HOME", "XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
            patch.setenv(name, str(tmp_path_factory.mktemp("user")))
        yield


@pytest.fixture
def wangzhen(capsys, monkeypatch):
    """Runs the command line in English, and gives its exit code, standard output and standard error.

    An unexpected error is left to fail the test, and is not turned into a line of the log.
    """

    def fail(error):
        raise error

    monkeypatch.setattr("app.cli.logging_errors", nullcontext)
    monkeypatch.setattr("app.cli.report_error", fail)

    def run(*arguments):
        try:
            code = main(["--lang", "en", *map(str, arguments)])
        except SystemExit as stop:
            code = stop.code
        return code, *capsys.readouterr()

    return run
