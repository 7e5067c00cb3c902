"""Build the self-contained Linux bundle, for either processor, on any Debian machine."""

import argparse
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import elf
from debs import Debs, own_mirror
from notices import Notice
from payload import PROJECT, stage
from targets import TARGETS

from app import __version__

# The newest symbols of the oldest system that each bundle is for.
_OLDEST_SYSTEMS = {
    "x86_64": {"GLIBC": "2.28", "GLIBCXX": "3.4.25", "CXXABI": "1.3.11", "GCC": "7.0.0"},  # UOS 20, Debian 10
    "aarch64": {"GLIBC": "2.31", "GLIBCXX": "3.4.28", "CXXABI": "1.3.12", "GCC": "7.0.0"},  # Kylin V10
}
# What Qt's wheels load, and a desktop may lack. These builds of Debian 11 run on older systems too.
_X_LIBRARIES = {
    **dict.fromkeys(("libxcb-randr0", "libxcb-render0", "libxcb-shape0", "libxcb-shm0"), "1.14-3"),
    **dict.fromkeys(("libxcb-sync1", "libxcb-xfixes0", "libxcb-xkb1"), "1.14-3"),
    **dict.fromkeys(("libxkbcommon0", "libxkbcommon-x11-0"), "1.0.3-2"),
    "libxcb-cursor0": "0.1.1-4",
    "libxcb-icccm4": "0.4.1-1.1",
    "libxcb-image0": "0.4.0-1+b3",
    "libxcb-keysyms1": "0.4.0-1+b2",
    "libxcb-render-util0": "0.3.9-1+b1",
    "libxcb-util1": "0.4.0-1+b1",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=PROJECT / "dist")
    parser.add_argument("--machine", choices=_OLDEST_SYSTEMS, default=platform.machine())
    parser.add_argument("--mirror", help="a Debian mirror that has Debian 11 (default: this machine's)")
    arguments = parser.parse_args()
    print(build(arguments.folder, arguments.machine, arguments.mirror or own_mirror()))


def build(folder: Path, machine: str, mirror: str) -> Path:
    archive = folder / f"wangzhen-{__version__}-linux-{machine}.tar.gz"
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.resolve()) as name:
        scratch, target = Path(name), TARGETS[f"linux-{machine}"]
        bundle, debian = scratch / "wangzhen", scratch / "debian"
        pinned = (f"{package}={version}" for package, version in _X_LIBRARIES.items())
        Debs(mirror, machine, scratch / "apt").unpack(pinned, debian)
        shutil.copytree(PROJECT / "packaging/linux", bundle)
        shutil.copy(PROJECT / "resources/icons/wangzhen.svg", bundle)
        shutil.copy(PROJECT / "CHANGELOG.md", bundle)
        shutil.copytree(PROJECT / "docs", bundle / "docs")
        stage(target, bundle, others=[_notice(package, debian) for package in _X_LIBRARIES])
        # Qt looks beside itself, and these look for each other where Python does. LD_LIBRARY_PATH would
        # force them on whatever the station starts.
        common = bundle / "python/lib"
        for library in debian.glob("usr/lib/*/*.so.?"):
            shutil.copy(library, common)
            shutil.copy(library, target.packages(bundle / "python") / "PySide6/Qt/lib")
        if faults := list(elf.faults(bundle, common, _OLDEST_SYSTEMS[machine])):
            sys.exit("\n".join(["This would not load on the oldest system that the bundle is for:", *faults]))
        tar = ["tar", "--create", "--gzip", "--owner=0", "--group=0", "--mode=go=u-w"]
        subprocess.run(
            [*tar, "--file", scratch / archive.name, "--directory", scratch, bundle.name], check=True
        )
        return (scratch / archive.name).replace(archive)


def _notice(package: str, debian: Path) -> Notice:
    terms = (debian / "usr/share/doc" / package / "copyright").read_text("utf-8")
    return Notice(f"{package} {_X_LIBRARIES[package]}", "MIT", texts=(terms,))


if __name__ == "__main__":
    main()
