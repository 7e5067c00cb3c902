"""Python for another platform, from conda-forge's packages."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from targets import PYTHON, Target

# What is taken from each package, and the folder that it goes to. On Windows, an extension module finds
# a DLL that lies beside it.
_WINDOWS = {"python*.exe": "", "*.dll": "", "Lib": "", "DLLs": "", "Library/bin/*.dll": "DLLs"}
_LINUX = {f"bin/python{PYTHON}": "bin", f"lib/python{PYTHON}": "lib", "lib/*.so.*": "lib"}
_UNUSED = (
    *("site-packages", "__pycache__", "test", "ensurepip", "venv", "config-3*", "*.orig", "lib2to3"),
    *("idlelib", "tkinter", "turtle*", "_test*", "_ctypes_test*", "xxlimited*"),
    # The modules whose libraries are not taken.
    *("_tkinter*", "readline*", "curses", "_curses*", "nis.*", "_crypt.*"),
)


@dataclass(frozen=True)
class CondaPackage:
    name: str
    version: str
    licence: str
    folder: Path
    """Its files as they were published, in micromamba's cache."""


def fetch(target: Target, specs: Iterable[str]) -> list[CondaPackage]:
    """Each spec is `NAME=VERSION`, and comes without what it depends on."""
    if not shutil.which("micromamba"):
        sys.exit("Install micromamba first: it fetches Python from conda-forge.")
    versions = dict(spec.split("=")[:2] for spec in specs)
    wanted = [f"{name}={version}" for name, version in versions.items()]
    systems = {"CONDA_OVERRIDE_WIN": "10", "CONDA_OVERRIDE_GLIBC": "2.28"}
    with tempfile.TemporaryDirectory() as scratch:
        prefix = Path(scratch) / "prefix"
        create = [
            "micromamba",
            "create",
            "--quiet",
            "--yes",
            "--no-deps",
            "--no-pyc",
            "--prefix",
            str(prefix),
        ]
        source = ["--override-channels", "--channel", "conda-forge", "--platform", target.conda_platform]
        subprocess.run([*create, *source, *wanted], env=os.environ | systems, check=True, stdout=sys.stderr)
        records = [json.loads(file.read_bytes()) for file in sorted(prefix.glob("conda-meta/*.json"))]
    return [
        CondaPackage(each["name"], each["version"], each["license"], Path(each["extracted_package_dir"]))
        for each in records
        if each["name"] in versions
    ]


def add_runtime(target: Target, home: Path) -> list[CondaPackage]:
    """Python finds its library relative to itself, so the copy runs from any folder."""
    packages = fetch(target, target.runtime)
    for package in packages:
        for pattern, folder in (_WINDOWS if target.windows else _LINUX).items():
            for source in package.folder.glob(pattern):
                # Windows 10 has the api-ms files itself, and some packages hold each DLL twice.
                if not source.name.startswith("api-ms-") and not (home / source.name).is_file():
                    (home / folder).mkdir(parents=True, exist_ok=True)
                    _copy(source, home / folder / source.name)
    if not target.windows:
        (home / f"bin/python{PYTHON}").rename(home / "bin/python")
    return packages


def _copy(source: Path, destination: Path) -> None:
    if source.is_dir():
        shutil.copytree(source, destination, ignore=shutil.ignore_patterns(*_UNUSED), dirs_exist_ok=True)
    else:
        shutil.copy(source, destination, follow_symlinks=False)
