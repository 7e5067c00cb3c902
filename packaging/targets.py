"""The platforms that Wangzhen is built for, and the conda-forge packages that make up each one's Python."""

from dataclasses import dataclass
from pathlib import Path

PYTHON = "3.11"


@dataclass(frozen=True)
class Target:
    conda_platform: str
    wheel_platform: str  # as uv names it
    runtime: tuple[str, ...]
    """Each is taken alone, without what it depends on, so that readline and the GNU linker stay out."""

    @property
    def windows(self) -> bool:
        return self.conda_platform.startswith("win")

    def library(self, home: Path) -> Path:
        """The folder of Python's own modules."""
        return home / ("Lib" if self.windows else f"lib/python{PYTHON}")

    def packages(self, home: Path) -> Path:
        return self.library(home) / "site-packages"


TARGETS = {
    "windows": Target(
        "win-64",
        "x86_64-pc-windows-msvc",
        (
            *("python=3.11.16", "bzip2=1.0.8", "libexpat=2.8.1", "libffi=3.7.0", "liblzma=5.8.3"),
            *("libsqlite=3.53.4", "libzlib=1.3.2", "openssl=3.6.4"),
            *("ucrt=10.0.26100.0", "vc14_runtime=14.51.36247", "vcomp14=14.51.36247"),
        ),
    ),
    "linux-x86_64": Target(
        "linux-64",
        "x86_64-manylinux_2_28",
        (
            *("python=3.11.17", "bzip2=1.0.8", "libexpat=2.8.5", "libffi=3.7.0", "liblzma=5.8.3"),
            *("libsqlite=3.54.1", "libuuid=2.42.4", "libzlib=1.3.2", "openssl=3.6.5"),
        ),
    ),
    "linux-aarch64": Target(
        "linux-aarch64",
        "aarch64-manylinux_2_31",
        (
            *("python=3.11.15", "bzip2=1.0.8", "libexpat=2.8.5", "libffi=3.5.2", "liblzma=5.8.3"),
            *("libsqlite=3.52.0", "libuuid=2.42.4", "libzlib=1.3.2", "openssl=3.6.5"),
        ),
    ),
}
