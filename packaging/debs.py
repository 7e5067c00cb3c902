"""Debian 11's packages for either processor, fetched and verified by apt without touching this machine's."""

import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

SUITE = "bullseye"
ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}
_KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def own_mirror() -> str:
    """The Debian mirror that this machine uses."""
    ask = ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]
    mirrors = subprocess.check_output(ask, text=True).split()
    return (
        mirrors[0]
        if mirrors
        else sys.exit("Run apt-get update first, or name a Debian mirror with --mirror.")
    )


@dataclass(frozen=True)
class Debs:
    mirror: str
    machine: str
    scratch: Path

    def unpack(self, packages: Iterable[str], root: Path, with_dependencies: bool = False) -> None:
        archives = self.scratch / "cache/archives"
        for folder in (archives / "partial", self.scratch / "state/lists/partial", root):
            folder.mkdir(parents=True, exist_ok=True)
        (self.scratch / "status").touch()
        (self.scratch / "sources.list").write_text(f"deb [signed-by={_KEYRING}] {self.mirror} {SUITE} main\n")
        self._apt("update", "--error-on=any")
        fetch = (
            ["install", "--download-only", "--no-install-recommends"] if with_dependencies else ["download"]
        )
        self._apt(*fetch, *packages)
        for deb in archives.glob("*.deb"):
            subprocess.run(["dpkg-deb", "--extract", deb, root], check=True)

    def _apt(self, *arguments: str) -> None:
        settings = {
            "Dir::State": self.scratch / "state",
            "Dir::State::status": self.scratch / "status",
            "Dir::Cache": self.scratch / "cache",
            "Dir::Etc::sourcelist": self.scratch / "sources.list",
            "Dir::Etc::sourceparts": "/dev/null",
            "APT::Architecture": ARCHITECTURES[self.machine],
            "APT::Architectures": ARCHITECTURES[self.machine],
            "APT::Sandbox::User": "root",  # apt's own user cannot enter a private temporary folder
            "Acquire::Languages": "none",
        }
        options = [f"--option={name}={value}" for name, value in settings.items()]
        command = ["apt-get", "-qq", *options, *arguments]
        subprocess.run(command, cwd=self.scratch / "cache/archives", check=True)
