"""Build the offline Windows installer, on Debian: `.venv/bin/python packaging/windows_installer.py [FOLDER]`.

It stages the program, adds the modules of `packaging/windows/`, and compiles the NSIS script there.
"""

import argparse
import io
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from importlib.resources import files
from pathlib import Path

from notices import Notice
from payload import PROJECT, stage
from PIL import Image
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from targets import PYTHON, TARGETS

from app import __version__

SOURCES = PROJECT / "packaging/windows"
_WINDOWS = TARGETS["windows"]
_ICON_SIZES = (256, 64, 48, 40, 32, 24, 20, 16)
_SIDE_PICTURE, _SIDE_COLOUR = (300, 628), "#e3efed"  # twice the wizard's size, for dense screens


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=PROJECT / "dist")
    folder = parser.parse_args().folder.resolve()
    if not shutil.which("makensis"):
        sys.exit("Install NSIS first: sudo apt-get install nsis")
    folder.mkdir(parents=True, exist_ok=True)
    installer = folder / f"wangzhen-{__version__}-windows-64bit-setup.exe"
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        built = Path(scratch)
        training = _WINDOWS.packages(built / "training/python")
        training.mkdir(parents=True)
        for path in stage(_WINDOWS, built / "station", train=True, others=_notices()):
            path.rename(training / path.name)
        shutil.copy(PROJECT / "CHANGELOG.md", built / "station")
        add_start(built / "station")
        compile_installer(built, __version__, built / installer.name)
        (built / installer.name).replace(installer)
    print(installer)


def _notices() -> list[Notice]:
    """Of the parts that the installer itself brings."""
    nsis = Path("/usr/share/doc/nsis-common/copyright").read_text("utf-8")
    launcher = "Copyright Vinay Sajip. It is wangzhen.exe, and has the same terms as Python."
    return [
        Notice("NSIS", "Zlib", "https://nsis.sourceforge.io", (nsis,)),
        Notice("distlib's launcher", "PSF-2.0", "https://github.com/pypa/distlib", (launcher,)),
    ]


def add_start(station: Path) -> None:
    home = station / "python"
    for module in SOURCES.glob("*.py"):
        shutil.copy(module, _WINDOWS.packages(home))
    # With this file, Python takes no modules from PYTHONHOME, PYTHONPATH, the registry or the user's folder.
    (home / f"python{PYTHON.replace('.', '')}._pth").write_text("DLLs\nLib\nLib\\site-packages\n")
    (station / "bin").mkdir()
    (station / "bin/wangzhen.exe").write_bytes(_command())


def _command() -> bytes:
    """As pip makes one. A batch file would mangle arguments, and programs could not start it by name."""
    launcher = (files("pip._vendor.distlib") / "t64.exe").read_bytes()
    script = io.BytesIO()
    with zipfile.ZipFile(script, "w") as archive:
        run = "import sys\nfrom wangzhen_start import main\nsys.exit(main())\n"
        archive.writestr(zipfile.ZipInfo("__main__.py"), run)
    return launcher + b"#!<launcher_dir>\\..\\python\\python.exe -I\r\n" + script.getvalue()


def compile_installer(built: Path, version: str, installer: Path) -> None:
    """`built` holds the folders `station` and `training`, which are installed into one."""
    _draw_pictures(built)
    parts = {"STATION_KB": built / "station", "TRAINING_KB": built / "training"}
    listed = {"uninstall.exe"}
    for part in parts.values():
        for path in part.rglob("*"):
            listed.add("\\".join(path.relative_to(part).parts) + "\\" * path.is_dir())
    lines = "".join(f"{name}\n" for name in sorted(listed, reverse=True))  # a folder after its files
    (built / "installed-files.txt").write_text(lines, "utf-16-le")
    definitions = {name: sum(_disk_kb(path) for path in part.rglob("*")) for name, part in parts.items()}
    named = {"VERSION": version, "OUTFILE": installer, "BUILT": built, "LONGEST": max(map(len, listed))}
    options = [f"-D{name}={value}" for name, value in (definitions | named).items()]
    command = ["makensis", "-V2", "-WX", "-INPUTCHARSET", "UTF8", *options, str(SOURCES / "wangzhen.nsi")]
    subprocess.run(command, env=os.environ | {"LC_ALL": "C.UTF-8"}, check=True)


def _disk_kb(path: Path) -> int:
    return -(-path.stat().st_size // 4096) * 4


def _draw_pictures(built: Path) -> None:
    largest, *others = map(_icon, _ICON_SIZES)
    sizes = [(size, size) for size in _ICON_SIZES]
    largest.save(built / "station/wangzhen.ico", sizes=sizes, append_images=others)
    side, icon = Image.new("RGB", _SIDE_PICTURE, _SIDE_COLOUR), _icon(176)
    side.paste(icon, ((side.width - icon.width) // 2, 96), icon)
    side.save(built / "side.bmp")


def _icon(size: int) -> Image.Image:
    image = QImage(size, size, QImage.Format.Format_RGBA8888)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(PROJECT / "resources/icons/wangzhen.svg")).render(painter)
    return Image.frombytes("RGBA", (size, size), bytes(image.constBits()))


if __name__ == "__main__":
    main()
