"""On a real library, which is Qt's for D-Bus."""

import shutil
import sys
from pathlib import Path

import elf
import PySide6
import pytest

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("readelf"), reason="needs readelf"
)

QT = Path(PySide6.__file__).parent / "Qt/lib"
NEW = {"GLIBC": "2.99", "GLIBCXX": "3.4.99", "CXXABI": "1.3.99"}


@pytest.fixture
def folder(tmp_path):
    shutil.copy(QT / "libQt6DBus.so.6", tmp_path)
    (tmp_path / "libQt6Core.so.6").touch()
    return tmp_path


def test_a_library_must_be_inside_or_on_every_desktop(folder):
    assert not list(elf.faults(folder, folder / "common", NEW))
    (folder / "libQt6Core.so.6").unlink()
    assert list(elf.faults(folder, folder / "common", NEW)) == ["libQt6DBus.so.6 needs libQt6Core.so.6"]


def test_a_library_must_lie_where_the_loader_looks(folder):
    """Qt has a RUNPATH, so it looks beside itself and nowhere else."""
    (folder / "common").mkdir()
    (folder / "libQt6Core.so.6").rename(folder / "common/libQt6Core.so.6")
    assert list(elf.faults(folder, folder / "common", NEW)) == ["libQt6DBus.so.6 needs libQt6Core.so.6"]


@pytest.mark.parametrize(("family", "version"), [("GLIBC", "2.3"), ("GLIBCXX", "3.3"), ("CXXABI", "1.2")])
def test_a_newer_symbol_is_named(folder, family, version):
    """2.3 is older than 2.14, although it sorts after it as text."""
    (fault,) = elf.faults(folder, folder / "common", NEW | {family: version})
    assert {each.split("_")[0] for each in fault.split(" needs ")[1].split(", ")} == {family}
