"""The suite's own guards, each tried on a small project that has this one's settings."""

import re
import shutil
from pathlib import Path

import pytest

PROJECT = Path(__file__).parent.parent


@pytest.fixture
def run(pytester, monkeypatch):
    shutil.copy(PROJECT / "pyproject.toml", pytester.path)
    shutil.copy(PROJECT / "tests/guards.py", pytester.path)
    pytester.makeconftest("pytest_plugins = ['guards']")
    monkeypatch.delenv("WANGZHEN_DATASETS", raising=False)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")  # for speed
    plugins = "-p", "random_order.plugin", "-p", "pytestqt.plugin"

    def run(*arguments, **modules):
        if modules:
            pytester.makepyfile(**modules)
        return pytester.runpytest_subprocess(".", "-q", "-rA", *plugins, *arguments)

    return run


def named(result, outcome):
    return re.findall(rf"^{outcome} (?:\S+::)?(\w+)", result.stdout.str(), re.MULTILINE)


def test_a_warning_fails(run):
    result = run(test_it="import warnings\ndef test_warns(): warnings.warn('old', DeprecationWarning)")
    assert named(result, "FAILED") == ["test_warns"]


def test_a_leaked_thread_fails_its_owner_and_nobody_else(run):
    start = """
import threading, guards, pytest
guards.PATIENCE_S = 0.5
stop = threading.Event()
def start(name, until): threading.Thread(target=until.wait, name=name, daemon=True).start()
"""
    window = """
@pytest.fixture(scope="module")
def window():
    start("window", stop)
    yield
    {close}
def test_one(window): start("page", stop)
def test_two(window): pass
"""
    result = run(
        test_plain=start + "def test_leaks(): start('stray', stop)\ndef test_clean(): pass",
        test_closed=start + window.format(close="stop.set()"),
        test_left_open=start + window.format(close="pass"),
    )
    result.assert_outcomes(passed=6, errors=2)
    result.stdout.fnmatch_lines_random(
        [
            "ERROR test_plain.py::test_leaks*",
            "The test leaked threads: ?'stray'?",
            "ERROR test_left_open.py::*",
            "The fixture 'window' or a test of it leaked threads: ?'page', 'window'?",
        ]
    )


def test_a_test_of_the_data_sets_may_be_skipped_only_without_them(run, monkeypatch):
    tests = """
import pytest
@pytest.fixture
def datasets(): pass
@pytest.fixture
def photos(datasets): pass
def test_inside(photos): pytest.skip("no photos")
@pytest.mark.skipif(True, reason="no torch")
def test_marked(datasets): pass
def test_other(): pytest.skip("no printer")
"""
    whole = "import pytest\npytest.importorskip('absent')\ndef test_it(datasets): pass"
    run(test_some=tests, test_whole=whole).assert_outcomes(skipped=4)
    monkeypatch.setenv("WANGZHEN_DATASETS", "data")
    result = run("--continue-on-collection-errors")
    assert named(result, "FAILED") == ["test_inside"]
    assert sorted(named(result, "ERROR")) == ["test_marked", "test_whole"]
    assert result.parseoutcomes()["skipped"] == 1


def test_the_order_is_random_and_its_printed_seed_repeats_it(run):
    first = run(test_it="\n".join(f"def test_{number:02}(): pass" for number in range(20)))
    order = named(first, "PASSED")
    assert len(order) == 20 and order != sorted(order)
    seed = re.search(r"--random-order-seed=\d+", first.stdout.str())[0]
    assert named(run(seed), "PASSED") == order
