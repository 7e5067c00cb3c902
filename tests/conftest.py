import os
from pathlib import Path

import pytest
from hypothesis import settings

from app.cli import main

pytest_plugins = ["pytester", "tests.guards"]

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def datasets():
    """The folder of real photos and tables, which are not part of the project."""
    folder = os.environ.get("WANGZHEN_DATASETS")
    if not folder:
        pytest.skip("WANGZHEN_DATASETS is not set")
    return Path(folder).resolve()


@pytest.fixture
def wangzhen(capsys):
    """Runs the command line in English, and gives its exit code, standard output and standard error."""

    def run(*arguments):
        try:
            code = main(["--lang", "en", *map(str, arguments)])
        except SystemExit as stop:
            code = stop.code
        return code, *capsys.readouterr()

    return run
