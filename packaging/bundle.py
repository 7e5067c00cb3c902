"""Build the self-contained Linux bundle: `.venv/bin/python packaging/bundle.py [FOLDER]`.

It is this Python, with Wangzhen installed into it, and the libraries and fonts that a desktop may lack.
Nothing is frozen, so it runs the very code that the tests ran.
"""

import argparse
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from app import __version__
from app.report.fonts import font_files

PROJECT = Path(__file__).resolve().parent.parent
_STANDARD_LEFT_OUT = ("site-packages", "test", "idlelib", "tkinter", "_tkinter*", "ensurepip", "config-3*")
_FONT_PACKAGES = {"wqy-microhei.ttc": "fonts-wqy-microhei", "LXGWWenKai-Regular.ttf": "fonts-lxgw-wenkai"}
# These, and whatever they load, must be the PC's own: they go with its drivers, services or C library.
_DESKTOP = re.compile(
    r"lib(c|m|dl|rt|pthread|util|resolv|stdc\+\+|gcc_s|GL|EGL|X11|X11-xcb|fontconfig|dbus-1|g\w+-2\.0"
    r"|wayland-\w+|drm|gbm)\.so"
)
_QT_PLUGINS = ("platforms", "platforminputcontexts", "imageformats", "iconengines")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=PROJECT / "dist")
    folder = parser.parse_args().folder
    archive = folder / f"wangzhen-{__version__}-linux-{platform.machine()}.tar.gz"
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        bundle = Path(scratch).resolve() / "wangzhen"
        shutil.copytree(PROJECT / "packaging/linux", bundle)
        shutil.copy(PROJECT / "resources/icons/wangzhen.svg", bundle)
        shutil.copy(PROJECT / "LICENSE", bundle)
        shutil.copytree(PROJECT / "docs", bundle / "docs")
        packages = add_python(bundle / "python")
        add_fonts(packages / "resources/fonts")
        add_libraries(bundle / "python", packages, bundle / "libraries")
        tar = ["tar", "--create", "--gzip", "--owner=0", "--group=0", "--mode=go=u-w", "--file", archive]
        subprocess.run([*tar, "--directory", scratch, bundle.name], check=True)
    print(archive)


def add_python(home: Path) -> Path:
    """Python finds its library relative to itself, so a copy runs anywhere. Returns its site-packages."""
    standard = Path(sysconfig.get_path("stdlib"))
    library = home / "lib" / standard.name
    ignore = shutil.ignore_patterns(*_STANDARD_LEFT_OUT, "sitecustomize.py", "*.opt-?.pyc")
    shutil.copytree(standard, library, ignore=ignore)
    (home / "bin").mkdir()
    shutil.copy(Path(sys.executable).resolve(), home / "bin/python")
    # As a virtual environment, it reads site-packages and nothing of the PC's or the user's.
    (home / "pyvenv.cfg").write_text("include-system-site-packages = false\n")
    packages = library / "site-packages"
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--target", packages, PROJECT], check=True)
    shutil.rmtree(packages / "bin")  # scripts that name the building machine's Python
    for record in packages.glob("*.dist-info/direct_url.json"):
        record.unlink()
    return packages


def add_fonts(folder: Path) -> None:
    found = {file.name: file for file in font_files()}
    folder.mkdir()
    for name, package in _FONT_PACKAGES.items():
        if name not in found:
            sys.exit(f"Install {package} first.")
        shutil.copy(found[name], folder)
        shutil.copy(f"/usr/share/doc/{package}/copyright", folder / f"{package}.copyright")


def add_libraries(home: Path, packages: Path, folder: Path) -> None:
    """What Python's own modules and the Qt plug-ins load from this machine, less the desktop's."""
    plugins = [file for kind in _QT_PLUGINS for file in packages.glob(f"PySide6/Qt/plugins/{kind}/*.so")]
    needed = _loaded([home / "bin/python", *home.glob("lib/*/lib-dynload/*.so"), *plugins])
    desktop = [path for name, path in needed.items() if _DESKTOP.match(name)]
    theirs = {*_loaded(desktop), *(path.name for path in desktop)}
    folder.mkdir()
    for name, path in needed.items():
        if name not in theirs and not path.is_relative_to(home):
            shutil.copy(path, folder / name)


def _loaded(binaries: list[Path]) -> dict[str, Path]:
    listing = subprocess.run(["ldd", *binaries], capture_output=True, text=True, check=True).stdout
    return {name: Path(path) for name, path in re.findall(r"(\S+) => (/.+) \(0x", listing)}


if __name__ == "__main__":
    main()
