"""What needs no Wine. `python -m tests.packaging.windows` runs the installer itself."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from windows.wangzhen_search_path import changed
from windows.wangzhen_start import forget_foreign_settings

from app.rooms.addresses import EVERY_NETWORK, Address
from resources import FOLDER

SOURCES = FOLDER.parent / "packaging/windows"
BIN = r"D:\望诊 软件\program\bin"


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.text('C:\\%;" 病历', max_size=40))
def test_removal_gives_back_the_path_exactly_as_it_was(path):
    added = changed(path, BIN, add=True)
    assert added.startswith(path) and added.split(";")[-1] == BIN
    assert changed(added, BIN, add=True) == added
    assert changed(added, BIN, add=False) == path


@pytest.mark.parametrize("written", [BIN, BIN.upper(), BIN + "\\"])
def test_only_our_own_entry_is_taken_out_of_a_long_path(written):
    others = [*(rf"%SystemRoot%\tool{number}" for number in range(200)), BIN + "2"]
    assert changed(";".join([written, *others]), BIN, add=False) == ";".join(others)


def test_another_programs_python_and_qt_are_forgotten_and_the_rest_is_kept():
    kept = {"PATH": "C:\\", "HF_HOME": "D:\\weights", "HTTPS_PROXY": "proxy", "LOCALAPPDATA": "C:\\张医师"}
    environment = kept | dict.fromkeys(("PYTHONHOME", "PythonPath", "QT_QPA_PLATFORM", "QT_PLUGIN_PATH"), "x")
    forget_foreign_settings(environment)
    assert environment == kept


def test_the_firewall_is_opened_at_the_port_that_the_station_serves():
    rules = (SOURCES / "firewall.nsh").read_text("utf-8")
    assert re.findall(r"TCP localport=(\d+)", rules) == [str(Address(EVERY_NETWORK).port)]
