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
        assert {"torch", "segment-anything"} <= set(command) and "pytest" not in command


def test_the_bundle_names_no_command_since_it_has_no_pip(monkeypatch):
    monkeypatch.setattr(extra, "find_spec", lambda name: False)
    assert "offline bundle" in str(extra.missing_extra())
