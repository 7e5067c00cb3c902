"""What the way to Today's list loads, and what becomes of a click that comes before the rest is loaded."""

import json
import os
import subprocess
import sys
import threading

import pytest
from PySide6.QtCore import QObject

from app.records.entities import Consent, Identity, Settings
from app.records.records import create_records
from app.ui.background import Background
from resources.language import Language
from tests.app.records.clinic import QUICK_SCRYPT
from tests.app.ui.driver import PASSWORD, Driver, click, fill, give_camera_folder, until

_NOT_FOR_TODAY = {
    *("pyqtgraph", "reportlab", "pypinyin", "pydicom", "alembic", "httpx", "uvicorn"),
    *("scipy", "sklearn", "shap", "torch", "xlsxwriter", "python_calamine"),
    *("app.ui.other_pages", "app.ui.visit.page", "app.tables.reader", "app.transfer", "app.readers"),
}
_LAUNCH = f"""
import json, os, sys, threading
from PySide6 import QtCore, QtGui, QtWidgets
found = {{"too early": []}}
def note_import(event, arguments):
    if event == "import" and arguments[0].startswith(("app.ui", "pyqtgraph", "PySide6")):
        unmade = any(set(dir(it)) - set(vars(it)) for it in (QtCore, QtGui, QtWidgets))
        if unmade and threading.current_thread() is not threading.main_thread():
            found["too early"].append(arguments[0])
sys.addaudithook(note_import)
def use(application):
    [window] = [it for it in application.topLevelWidgets() if hasattr(it, "workspace")]
    sheet = window.login_page.sheet
    sheet.name.setEditText("Li"); sheet.secret.setText("{PASSWORD}"); sheet.action.click()
    def loaded():
        print(json.dumps(found), flush=True)
        os._exit(0)
    def watch(_):
        if window.workspace:
            window.workspace.today.listed.connect(lambda: found.setdefault("at the list", list(sys.modules)))
            window.workspace.loaded.connect(loaded)
    window.currentChanged.connect(watch)
    run()
run, QtWidgets.QApplication.exec = QtWidgets.QApplication.exec, use
from app.cli import main
main(["--data", sys.argv[1]])
"""


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setattr("app.records.storage.keyring.SCRYPT_COST", QUICK_SCRYPT)
    with create_records(tmp_path / "data", Settings("Clinic"), "Li", PASSWORD)[0] as records:
        records.visits.open(records.patients.register(Identity("张三"), Consent(photos=True)).id)
    return tmp_path / "data"


@pytest.fixture
def early(qapp, data, monkeypatch):
    """At Today's list, with the other pages held back until the test lets them come."""
    may_load = threading.Event()
    monkeypatch.setattr("app.ui.loading._import_other_pages", may_load.wait)
    monkeypatch.setattr("app.ui.window.Window._load_while_typing", lambda *_: None)
    monkeypatch.setattr("app.clinic.clinic.Clinic.warm", lambda *_: None)
    seat = Driver.start(data, Language("en"))
    sheet = seat.window.login_page.sheet
    sheet.name.setEditText("Li")
    fill(sheet.secret, PASSWORD)
    click(sheet.action)
    until(lambda: seat.window.workspace and seat.window.workspace.today.lines)
    yield seat.window.workspace, may_load.set
    may_load.set()
    seat.close()


def test_todays_list_comes_before_the_other_pages_and_no_other_thread_makes_qts_classes(data):
    give_camera_folder(data)
    found = json.loads(subprocess.check_output([sys.executable, "-c", _LAUNCH, data], timeout=120))
    assert "app.ui.records.today" in found["at the list"]
    assert _NOT_FOR_TODAY & set(found["at the list"]) == set()
    assert found["too early"] == []


@pytest.mark.parametrize(
    ("clicks", "shown"), [(["models", "patients"], "patients"), (["models", "today"], "today")]
)
def test_the_last_page_asked_for_during_the_loading_opens_after_it(early, clicks, shown):
    space, let_them_come = early
    for key in clicks:
        click(space.rail.buttons[key])
    assert space.today.isVisible()
    let_them_come()
    until(lambda: space.built)
    assert space.pages[shown].isVisible()
    assert space.rail.buttons[shown].isChecked()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux keeps a priority for each thread")
def test_a_worker_gives_way_and_the_window_keeps_its_priority(qapp, monkeypatch):
    monkeypatch.setattr(Background, "niceness", 1)
    usual, found, page = os.nice(0), [], QObject()
    Background(page, found.append).run(lambda: os.nice(0), found.append)
    assert (until(lambda: found), os.nice(0)) == ([min(usual + 1, 19)], usual)


def test_a_visit_opened_during_the_loading_opens_after_it(early):
    space, let_them_come = early
    space.today.visit_opened.emit(space.today.lines[0].id)
    let_them_come()
    until(lambda: space.current.visit and space.visit.isVisible())
    assert space.visit.who.text() == "张三"
