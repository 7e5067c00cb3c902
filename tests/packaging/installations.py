"""Build the wheel and the Linux bundles, install each as a user does, and work with it offline.

Run it as root on Debian for x86-64, with WANGZHEN_DATASETS set. It needs micromamba, and the packages
debootstrap, qemu-user-static, xclip, xdotool and xvfb. The git URL installs the last commit.
"""

import argparse
import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import pypdf
import pytest

from tests.packaging import systems
from tests.packaging.desktop import INPUT_METHODS, open_the_window, type_chinese
from tests.packaging.systems import PROJECT, System

PATIENT = "--age", "56", "--sex", "male", "--height", "172", "--weight", "81", "--waist", "97", "--hip", "101"
PHOTOS = {"tongue": "tongue/lower-face/photos/*.jpg", "face": "face/london/neutral/*.jpg"}
_OLD_RECORDS = """
import pathlib, tempfile, app
from tests.released.clinic import Clinic, restore_backup, unpack
from tests.released.test_clinic import assert_is_whole
assert "site-packages" in app.__file__
with tempfile.TemporaryDirectory() as scratch:
    released = unpack(pathlib.Path(scratch))
    restore_backup(released / "all.wzb", released / "restored")
    for data in ("data", "restored"):
        with Clinic.open(released / data) as clinic:
            assert_is_whole(clinic)
"""


def passed(what):
    print(f"ok: {what}", flush=True)


def pip(python, *arguments):
    subprocess.run([python, "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments], check=True)


def flattened(value, path=""):
    if not isinstance(value, dict | list):
        return {path: value}
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    return {name: leaf for key, it in parts for name, leaf in flattened(it, f"{path}/{key}").items()}


@dataclass
class Proof:
    cache: Path
    shared: Path
    built: bool  # whether the bundles in the cache will do

    def wheel(self):
        pip(sys.executable, "wheel", "--no-deps", "--wheel-dir", self.shared, PROJECT)
        python = self._pip_install("wheel", *self.shared.glob("*.whl"))
        self._type("wheel", System(self.shared), [python.with_name("wangzhen")])

    def git(self):
        self._pip_install("git URL", f"git+{PROJECT.as_uri()}")

    def bundle(self):
        admin = System(self.shared, systems.debian_11(self.cache))
        nurse, unpacked = replace(admin, user="nobody"), self._unpack("x86_64")
        name, program, python = "bundle on Debian 11", ["wangzhen"], ["/opt/wangzhen/python/bin/python"]
        admin.run(unpacked / "install")
        self._screen(name, nurse, program)
        self._open_old_records(name, nurse, python)
        self._open_window(name, nurse, program)
        self._type(name, admin, program)

        records, clinic = self.shared / "records", PROJECT / "tests/released/clinic.tar.xz"
        shutil.unpack_archive(clinic, records, filter="data")
        admin.run("touch", "/opt/wangzhen/of-the-old-version")
        admin.run(unpacked / "install")
        assert not (admin.root / "opt/wangzhen/of-the-old-version").exists()
        verify = "echo a long password | wangzhen records verify --data $0 --user 李医生 --password-stdin"
        admin.run("sh", "-c", verify, records / "data")
        admin.run("/opt/wangzhen/install", "--remove")
        assert not admin.run("find", "/opt", "/usr/local", "/etc", "-iname", "*wangzhen*")
        passed(f"{name} installs, upgrades and leaves nothing when removed")

    def glibc(self):
        """Its own loader starts Python, so that nothing of Debian 11's C library is used."""
        old = shutil.copytree(systems.glibc_2_28(self.cache), self.shared / "glibc", symlinks=True)
        (libc,) = old.glob("*/sysroot/lib64")
        loader = libc / "ld-linux-x86-64.so.2", "--library-path", f"{libc}:{old / 'lib'}"
        python = ["env", "FONTCONFIG_PATH=/etc/fonts", *loader, self._unpack("x86_64") / "python/bin/python"]
        nurse = System(self.shared, systems.debian_11(self.cache), "nobody")
        version = nurse.run(*python, "-c", "import os; print(os.confstr('CS_GNU_LIBC_VERSION'))")
        assert version.strip() == "glibc 2.28"
        self._work("bundle on glibc 2.28", nurse, python)

    def arm64(self):
        libraries = systems.debian_11_for_arm64(self.cache)
        python = ["qemu-aarch64-static", "-L", libraries, self._unpack("aarch64") / "python/bin/python"]
        self._work("arm64 bundle under qemu", System(self.shared), python)

    def _work(self, name, system, python):
        self._screen(name, system, [*python, "-m", "app"])
        self._open_old_records(name, system, python)
        self._open_window(name, system, [*python, "-m", "app"])

    def _pip_install(self, name, source):
        python = self.shared / name.replace(" ", "-") / "bin/python"
        subprocess.run([sys.executable, "-m", "venv", python.parents[1]], check=True)
        pip(python, "install", "--no-compile", source)
        self._screen(name, System(self.shared), [python.with_name("wangzhen")])
        self._open_old_records(name, System(self.shared), [python])
        return python

    def _unpack(self, machine):
        if not (folder := self.shared / f"下载 {machine}").exists():
            if not self.built:
                for old in self.cache.glob(f"*-{machine}.tar.gz"):
                    old.unlink()
                build = sys.executable, PROJECT / "packaging/bundle.py", self.cache, "--machine", machine
                subprocess.run(build, check=True, env=os.environ | {"PYTHONPATH": str(PROJECT)})
            (archive,) = self.cache.glob(f"*-{machine}.tar.gz")
            folder.mkdir()
            subprocess.run(["tar", "xf", archive, "--directory", folder], check=True)
            size = int(subprocess.check_output(["du", "-sb", folder]).split()[0])
            print(f"{archive.name}: {archive.stat().st_size / 1e6:.0f} MB, {size / 1e6:.0f} MB unpacked")
        return folder / "wangzhen"

    @cached_property
    def _screening(self):
        datasets, arguments = Path(os.environ["WANGZHEN_DATASETS"]), ["screen", "--json", "--lang", "zh"]
        for view, pattern in PHOTOS.items():
            arguments += f"--{view}", shutil.copy(min(datasets.glob(pattern)), self.shared / f"{view}.jpg")
        return *arguments, *PATIENT, "--despite-quality"

    @cached_property
    def _checkouts_result(self):
        result = json.loads(
            subprocess.check_output([sys.executable, "-m", "app", *self._screening], cwd=PROJECT)
        )
        assert result["tongue"]["lab"] and result["face"]["lab"]
        return flattened(result)

    def _screen(self, name, system, program):
        pdf, expected = self.shared / f"{name} 报告.pdf", self._checkouts_result
        result = flattened(json.loads(system.run(*program, *self._screening, "--pdf", pdf)))
        numbers = {key: it for key, it in expected.items() if isinstance(it, float)}
        assert result | numbers == expected  # every grade, status and word
        gap = max(abs(result[key] - it) / max(abs(it), 1) for key, it in numbers.items())
        assert gap < 0.01, gap
        assert "舌" in pypdf.PdfReader(io.BytesIO(pdf.read_bytes())).pages[0].extract_text()
        passed(f"{name} screens to a PDF; its {len(numbers)} numbers are within {gap:.2g} of the checkout's")

    @cached_property
    def _tests(self):
        """The tests alone, with none of the program."""
        shutil.copytree(PROJECT / "tests", self.shared / "probe/tests")
        pip(sys.executable, "install", "--target", self.shared / "probe", f"pytest=={pytest.__version__}")
        return self.shared / "probe"

    def _open_old_records(self, name, system, python):
        system.run(*python, "-c", _OLD_RECORDS, PYTHONPATH=self._tests)
        passed(f"{name} opens the records and the backup of release 0.1.0 whole")

    def _open_window(self, name, system, program):
        open_the_window(system, program, self.cache / f"{name}.png")
        passed(f"{name} opens the window")

    def _type(self, name, system, program):
        provider = System(self.shared, systems.debian_11_with_input_methods(self.cache))
        for title, method in INPUT_METHODS.items():
            typed = type_chinese(method, provider, system, program, self.cache / f"{name}, {title}.png")
            passed(f"{name} takes {typed} from {title}")


def main():
    parts = "wheel", "git", "bundle", "glibc", "arm64"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument(
        "--cache",
        type=Path,
        default="/var/cache/wangzhen-installations",
        help="a folder outside the checkout, for the old systems, the bundles and the screenshots",
    )
    parser.add_argument("--built", action="store_true", help="use the bundles that are in the cache")
    arguments = parser.parse_args()
    (cache := arguments.cache.resolve()).mkdir(parents=True, exist_ok=True)
    Path("/tmp/.X11-unix").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as shared:
        Path(shared).chmod(0o1777)
        proof = Proof(cache, Path(shared), arguments.built)
        for part in arguments.only:
            getattr(proof, part)()


if __name__ == "__main__":
    main()
