"""A pytest plug-in that fails a test which leaks a thread, or which is skipped although its data is there."""

import gc
import os
import re
import threading
import time

import pytest
from PySide6.QtCore import QCoreApplication, QEvent

PATIENCE_S = 10  # for a thread that has been told to stop, on a busy machine
# Python's stand-in for a thread that it did not start, and the one watcher of tqdm's progress bars.
_LASTING = ("_DummyThread", "TMonitor")


def pytest_configure(config):
    config.pluginmanager.register(ThreadGuard())


class ThreadGuard:
    """A fixture of wider scope owns the threads that it starts, and they must end with it.

    Such a fixture also owns the threads that start in its tests, as a window starts its workers on first use.
    """

    def __init__(self):
        self._excused = set()
        self._owned = {}

    def pytest_collection_finish(self):
        self._excused = set(threading.enumerate())

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef):
        before = self._unowned()
        value = yield
        if fixturedef.scope != "function" and (started := self._unowned() - before):
            self._owned[fixturedef.argname] = started
        return value

    def pytest_fixture_post_finalizer(self, fixturedef):
        self._owned.pop(fixturedef.argname, None)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_teardown(self, item):
        owners = [name for name in item.fixturenames if name in self._owned]
        try:
            yield
        finally:
            if owner := next((name for name in owners if name in self._owned), None):
                self._owned[owner] |= self._unowned()
            leaked = self._survivors(item)
            self._excused |= leaked  # or every later test would fail too
        if leaked:
            culprit = f"The fixture {owners[0]!r} or a test of it" if owners else "The test"
            pytest.fail(f"{culprit} leaked threads: {sorted(each.name for each in leaked)}", pytrace=False)

    def _unowned(self):
        threads = {each for each in threading.enumerate() if type(each).__name__ not in _LASTING}
        return threads.difference(self._excused, *self._owned.values())

    def _survivors(self, item):
        deadline = time.monotonic() + PATIENCE_S
        while self._unowned() and time.monotonic() < deadline:
            time.sleep(0.02)
            if self._unowned():  # a widget's worker ends when the widget has been deleted and collected
                QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
                item.funcargs.clear()
                gc.collect()
                time.sleep(0.1)
        return self._unowned()


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and "datasets" in item.fixturenames and not hasattr(report, "wasxfail"):
        _refuse_skip(report)
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    """A module that is skipped whole has no tests to ask, so its text is read."""
    report = yield
    skipped = report.skipped and isinstance(collector, pytest.Module)
    if skipped and re.search(r"def \w+\([^)]*\bdatasets\b", collector.path.read_text("utf-8")):
        _refuse_skip(report)
    return report


def _refuse_skip(report):
    if os.environ.get("WANGZHEN_DATASETS"):
        report.outcome = "failed"
        report.longrepr = f"WANGZHEN_DATASETS is set, so this test must run. {report.longrepr[2]}"


def pytest_terminal_summary(terminalreporter, config):
    """The header has the seed too, but `-q` hides that."""
    if seed := config.getoption("random_order_seed", None):
        terminalreporter.line(f"To repeat this order: --random-order-seed={seed.removeprefix('default:')}")
