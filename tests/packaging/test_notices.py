import shutil
from importlib.metadata import distribution

import pytest
from notices import Notice, embedded_parts, is_gpl, of_wheel, unnamed_libraries, write_notices
from trimming import trim

from tests.packaging.test_pins import PROJECT, needed


def outline(folder, *names):
    """These installed packages, with empty files in place of all but their metadata."""
    for file in (file for name in names for file in distribution(name).files if ".." not in file.parts):
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        if file.parts[0].endswith(".dist-info"):
            shutil.copy(file.locate(), folder / file)
        else:
            (folder / file).touch()
    return folder


@pytest.mark.parametrize(
    ("licence", "gpl"),
    [
        ("GPL-3.0-only", True),
        ("MIT AND GPL-2.0-or-later", True),
        ("AGPL-3.0-only OR GPL-3.0-only", True),
        ("BSD-3-Clause; GNU General Public License v2 (GPLv2)", True),
        ("GNU General Public License v3 or later (GPLv3+)", True),
        ("LGPL-3.0-only OR GPL-2.0-only", False),
        ("GNU Lesser General Public License v3 (LGPLv3)", False),
        ("GPL-3.0-or-later WITH GCC-exception-3.1", False),
    ],
)
def test_the_gpl_is_told_from_its_relatives(licence, gpl):
    assert is_gpl(licence) == gpl


def test_no_package_that_the_station_needs_is_under_the_gpl():
    wheels = needed(PROJECT["dependencies"])
    assert "pi-heif" in wheels
    assert [name for name, wheel in wheels.items() if is_gpl(of_wheel(wheel).licence)] == []


def test_the_wheel_that_carries_x265_stops_a_build(tmp_path):
    with pytest.raises(SystemExit, match=r"libx265"):
        write_notices(tmp_path / "notices.txt", outline(tmp_path, "pillow-heif"), [])


def test_the_notices_hold_each_licence_in_full(tmp_path):
    icon = Notice("An icon", "CC0-1.0", texts=("No rights reserved.",))
    write_notices(tmp_path / "notices.txt", outline(tmp_path, "zeroconf", "xlrd"), [icon])
    written = (tmp_path / "notices.txt").read_text("utf-8-sig")
    for part in (
        "LGPL-2.1-or-later",
        "GNU LESSER GENERAL PUBLIC LICENSE",
        "Stephen John Machin",
        *icon.texts,
    ):
        assert part in written


def test_trimming_leaves_no_gpl_file_and_no_library_without_a_notice(tmp_path):
    names = ("PySide6-Essentials", "gphoto2", "reportlab")
    packages = outline(tmp_path, *names)

    def faults():
        gpl = ("*WaylandCompositor*", "*QuickTimeline*", "designer", "DarkGarden*")
        found = [pattern for pattern in gpl if any(packages.rglob(pattern))]
        return len(found), bool(unnamed_libraries(embedded_parts(packages), packages))

    assert faults() == (4, True)
    trim(packages)
    assert faults() == (0, False)
    assert all(any(packages.rglob(kept)) for kept in ("QtWidgets.*", "qtbase_zh_CN.qm", "ptp2.so", "usb1.so"))
