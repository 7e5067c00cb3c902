"""The third-party notices, made from what was really installed.

Making them fails if a part is under the GPL alone, or if a wheel carries a library that embedded.toml lacks.
"""

import re
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import Distribution, distributions
from pathlib import Path
from typing import Any

from runtime import CondaPackage

NOTICES = "THIRD-PARTY-NOTICES.txt"
_COMMON = Path("/usr/share/common-licenses")  # the texts to which Debian's copyright files refer
_COMMON_NAMES = (
    "Apache-2.0",
    "LGPL-2.1",
    "LGPL-3",
    "GPL-3",
    "MPL-2.0",
)  # LGPL 3 is written as an addition to GPL 3
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_PREFACE = """\
Third-party notices 第三方软件声明

Wangzhen is under the Apache License 2.0. It comes with the software below, which keeps its own terms. Where
a choice is offered, the licence that is not the GPL is used. A project's notice may also cover tools and
files of that project that are not included here. The libraries under the LGPL are unchanged, separate files,
which you may replace with builds of your own; their source is at the address given with each.

The weights of Wangzhen's own networks have their terms in the files named card.md, in the folder resources.

望诊采用 Apache License 2.0 许可。随附的下列软件适用其各自的许可条款；可选择许可时，采用 GPL 以外的许可。
LGPL 许可的程序库均为未经修改的独立文件，可自行替换，其源代码地址见各条目。
"""


@dataclass(frozen=True)
class Notice:
    name: str
    licence: str
    source: str = ""
    texts: tuple[str, ...] = ()


def write_notices(file: Path, packages: Path, others: Iterable[Notice]) -> None:
    """`others` are the parts that do not lie in `packages`."""
    wheels = [each for each in distributions(path=[str(packages)]) if each.name != "wangzhen"]
    parts = embedded_parts(packages)
    if unnamed := unnamed_libraries(parts, packages):
        sys.exit(f"Add to packaging/embedded.toml: {', '.join(unnamed)}")
    notices = [*others, *map(of_wheel, wheels), *_of_parts(parts)]
    if copyleft := [each.name for each in notices if is_gpl(each.licence)]:
        sys.exit(f"These are under the GPL, and may not ship: {', '.join(copyleft)}")
    notices.sort(key=lambda each: each.name.casefold())
    sections = [_PREFACE + "".join(f"\n  {each.name}: {each.licence}" for each in notices)]
    for each in notices:
        heading = "\n".join(filter(None, (each.name, each.licence, each.source)))
        sections.append("\n\n".join((heading, *each.texts)))
    sections += (_read(_COMMON / name) for name in _COMMON_NAMES)
    file.write_text(f"\n\n{'=' * 100}\n".join(sections), encoding="utf-8-sig")  # so that Notepad reads it


def is_gpl(licence: str) -> bool:
    """Whether every choice that it offers has a GPL part. GCC's exception frees what links to its runtime."""
    gpl = re.compile(r"\bA?GPL(?!\S* WITH GCC-exception)|GNU (Affero )?General Public")
    return all(map(gpl.search, re.split(" OR ", licence, flags=re.IGNORECASE)))


def of_wheel(wheel: Distribution) -> Notice:
    about: Any = wheel.metadata  # its type lacks `get` before Python 3.12
    classified = (
        each.split(" :: ")[-1] for each in about.get_all("Classifier", []) if each.startswith("License")
    )
    stated = (about.get("License") or "").strip()
    short = stated if len(stated) < 80 else ""  # some put the whole text there
    licence = about.get("License-Expression") or "; ".join(filter(None, (short, *classified)))
    addresses = [about.get("Home-page"), *(each.split()[-1] for each in about.get_all("Project-URL", []))]
    files = [Path(str(each.locate())) for each in wheel.files or () if _LICENCE_FILE.search(str(each))]
    texts = _texts(file for file in files if file.suffix not in (".py", ".pyc"))
    return Notice(
        f"{wheel.name} {wheel.version}", licence or "see its text", next(filter(None, addresses), ""), texts
    )


def embedded_parts(packages: Path) -> list[dict[str, Any]]:
    """The entries of embedded.toml that are among `packages`, each with its files under `found`."""
    parts = tomllib.loads(Path(__file__).with_name("embedded.toml").read_text("utf-8"))["part"]
    found = ([file for pattern in part["files"] for file in packages.glob(pattern)] for part in parts)
    return [part | {"found": files} for part, files in zip(parts, found, strict=True) if files]


def unnamed_libraries(parts: list[dict[str, Any]], packages: Path) -> list[str]:
    """The libraries that were copied into a wheel, and that `parts` does not name.

    A wheel's own licence says nothing of them: pillow-heif's is BSD, and it carries x265.
    """
    copied = {*packages.glob("*.libs/*.so*"), *packages.glob("*.libs/*.dll"), *packages.glob("*.dll")}
    named = {file for part in parts for file in part["found"]}
    return sorted(str(file.relative_to(packages)) for file in copied - named)


def of_conda(package: CondaPackage) -> Notice:
    texts = _texts(sorted((package.folder / "info/licenses").rglob("*")))
    return Notice(f"{package.name} {package.version}", package.licence, texts=texts)


def _of_parts(parts: list[dict[str, Any]]) -> list[Notice]:
    copyrights = {}
    if names := [part["debian"] for part in parts if "debian" in part]:
        with tempfile.TemporaryDirectory() as scratch:
            download = ["apt-get", "download", "-qq", "-oAPT::Sandbox::User=root", *names]
            subprocess.run(download, cwd=scratch, check=True)
            for archive in Path(scratch).glob("*.deb"):
                subprocess.run(["dpkg-deb", "--extract", archive, scratch], check=True)
            copyrights = {name: (_read(Path(scratch, "usr/share/doc", name, "copyright")),) for name in names}
    return [Notice(p["name"], p["licence"], p["source"], copyrights.get(p.get("debian"), ())) for p in parts]


def _texts(files: Iterable[Path]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_read(file) for file in files if file.is_file()))


def _read(file: Path) -> str:
    return file.read_text("utf-8", errors="replace").strip()
