"""Whether the programs and libraries in a folder can load on an old Linux desktop."""

import os
import re
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path

# What every desktop has. These go with its C library, drivers or services, so they must be the PC's own.
DESKTOP = frozenset(
    (
        *("ld-linux-x86-64.so.2", "ld-linux-aarch64.so.1", "libc.so.6", "libm.so.6", "libdl.so.2"),
        *("libpthread.so.0", "librt.so.1", "libutil.so.1", "libresolv.so.2"),
        *("libstdc++.so.6", "libgcc_s.so.1", "libz.so.1", "libzstd.so.1"),
        *("libX11.so.6", "libX11-xcb.so.1", "libxcb.so.1", "libICE.so.6", "libSM.so.6"),
        *("libfontconfig.so.1", "libfreetype.so.6", "libglib-2.0.so.0", "libgthread-2.0.so.0"),
        *("libGL.so.1", "libEGL.so.1", "libdbus-1.so.3", "libcups.so.2"),
    )
)


def faults(folder: Path, common: Path, newest: Mapping[str, str]) -> Iterator[str]:
    """`common` is the RPATH of the program that loads them all.

    `newest` is the last version that the desktop has of each family of symbols, such as GLIBC.
    """
    for path in filter(_is_elf, sorted(path for path in folder.rglob("*") if path.is_file())):
        read = ["readelf", "--wide", "--dynamic", "--version-info", str(path)]
        listing = subprocess.check_output(read, text=True, env=os.environ | {"LC_ALL": "C"})
        libraries = {*re.findall(r"\(NEEDED\).*\[(.+)\]", listing)} - DESKTOP
        places = _searched(path, listing, common)
        versions = re.findall(r"Name: (\S+)", listing.partition("Version needs section")[2])
        lacking = [each for each in libraries if not any((place / each).exists() for place in places)]
        lacking += [each for each in versions if _is_too_new(each, newest)]
        if lacking:
            yield f"{path.relative_to(folder)} needs {', '.join(sorted(set(lacking)))}"


def _searched(path: Path, listing: str, common: Path) -> list[Path]:
    """Where the loader looks. A file with no RUNPATH inherits the RPATH of whatever loaded it."""
    named = ":".join(re.findall(r"\(R(?:UN)?PATH\).*\[(.+)\]", listing)).split(":")
    places = [Path(each.replace("$ORIGIN", str(path.parent))) for each in named if each.startswith("$ORIGIN")]
    if "(RUNPATH)" in listing:
        return places
    wheels_own = (
        [path.parent] if path.parent.suffix == ".libs" else []
    )  # its wheel's modules name that folder
    return [*places, *wheels_own, common]


def _is_elf(path: Path) -> bool:
    with path.open("rb") as file:
        return not path.is_symlink() and file.read(4) == b"\x7fELF"


def _is_too_new(needed: str, newest: Mapping[str, str]) -> bool:
    family, _, version = needed.partition("_")
    if family not in newest:
        return False
    if not version[0].isdigit():  # glibc names a new feature so, as in GLIBC_ABI_DT_RELR
        return family == "GLIBC"
    return [*map(int, version.split("."))] > [*map(int, newest[family].split("."))]
