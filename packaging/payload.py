"""The program as the Windows installer and the Linux bundles carry it.

It is a Python with the pinned wheels and Wangzhen installed into it. Nothing is frozen, so it runs the very
code that the tests ran.
"""

import shutil
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
from collections.abc import Sequence
from pathlib import Path

from notices import NOTICES, Notice, of_conda, write_notices
from runtime import CondaPackage, add_runtime
from targets import PYTHON, Target
from trimming import trim

from app.report.fonts import font_files

PROJECT = Path(__file__).resolve().parent.parent
_FONT_PACKAGES = {"wqy-microhei.ttc": "fonts-wqy-microhei", "LXGWWenKai-Regular.ttf": "fonts-lxgw-wenkai"}


def stage(target: Target, folder: Path, train: bool = False, others: Sequence[Notice] = ()) -> list[Path]:
    """Fill `folder` with `python/`, the licence and the third-party notices.

    `others` are the parts that the caller adds. Returns the files and folders that only training needs.
    """
    if sysconfig.get_python_version() != PYTHON:
        sys.exit(f"Build with Python {PYTHON}, which compiles the modules for the one that ships.")
    home = folder / "python"
    packages = target.packages(home)
    runtime = install(target, home)
    station = {*packages.iterdir()}
    if train:
        add_wheels(target, home, *pinned("train"))
    training = sorted({*packages.iterdir()} - station)
    shutil.copy(PROJECT / "LICENSE", folder)
    write_notices(folder / NOTICES, packages, [*map(of_conda, runtime), *others])
    # Users cannot write where it is installed, and an installer may change the files' times.
    compiler = [sys.executable, "-W", "ignore", "-m", "compileall", "-qq", "-j0", "-s", str(folder)]
    subprocess.run([*compiler, "--invalidation-mode", "unchecked-hash", target.library(home)], check=True)
    return training


def install(target: Target, home: Path) -> list[CondaPackage]:
    """Make `home` a Python that runs Wangzhen, without training."""
    runtime = add_runtime(target, home)
    with tempfile.TemporaryDirectory() as scratch:
        _uv("build", "--wheel", "--out-dir", scratch, PROJECT)
        add_wheels(target, home, *Path(scratch).glob("*.whl"))
    _add_fonts(target.packages(home) / "resources/fonts")
    return runtime


def add_wheels(target: Target, home: Path, *requirements: str | Path) -> None:
    _uv(
        *("pip", "install", "--target", target.packages(home), "--only-binary", ":all:"),
        *("--python-platform", target.wheel_platform, "--python-version", PYTHON),
        *("--constraint", PROJECT / "packaging/constraints.txt", "--link-mode", "copy", *requirements),
    )
    trim(target.packages(home))


def pinned(extra: str) -> list[str]:
    """The requirements of one extra in pyproject.toml, each with its version."""
    return tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"][
        extra
    ]


def _uv(*arguments: str | Path) -> None:
    options = ["--quiet", "--no-python-downloads", "--python", sys.executable]
    subprocess.run([sys.executable, "-m", "uv", *arguments, *options], check=True)


def _add_fonts(folder: Path) -> None:
    found = {file.name: file for file in font_files()}
    folder.mkdir()
    for name, package in _FONT_PACKAGES.items():
        if name not in found:
            sys.exit(f"Install {package} first.")
        shutil.copy(found[name], folder)
