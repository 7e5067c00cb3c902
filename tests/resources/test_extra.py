import shlex
import sys

import pytest

from resources import FOLDER, extra


@pytest.mark.parametrize("in_checkout", [True, False])
def test_the_command_that_adds_training_suits_the_installation(monkeypatch, tmp_path, in_checkout):
    monkeypatch.setattr(extra, "find_spec", lambda name: name == "pip")
    monkeypatch.setattr(sys, "prefix", str(FOLDER.parent / ".venv" if in_checkout else tmp_path))
    command = shlex.split(extra.missing_extra().values["command"])
    if in_checkout:
        assert command == [str(FOLDER.parent / "packaging/setup"), "train"]
    else:
        assert command[:4] == [sys.executable, "-m", "pip", "install"]
        versions = dict(each.split("==") for each in command[4:])
        assert {"torch", "segment-anything"} <= set(versions) and "pytest" not in versions


@pytest.mark.parametrize(("system", "advice"), [("linux", "offline bundle"), ("win32", "installer again")])
def test_a_built_program_names_no_command_since_it_has_no_pip(monkeypatch, system, advice):
    monkeypatch.setattr(extra, "find_spec", lambda name: False)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", system)
        missing = extra.missing_extra()
    assert advice in str(missing)
