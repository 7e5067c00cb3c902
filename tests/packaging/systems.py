"""Old Linux systems in folders, and running a program in one with no network. It needs root."""

import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
sys.path.append(str(PROJECT / "packaging"))

from debs import SUITE, Debs, own_mirror  # noqa: E402

# Less than any real desktop has: no Python, no Chinese font, and none of the X libraries that only Qt wants.
DESKTOP = ("libgl1", "libegl1", "libfontconfig1", "libglib2.0-0", "libdbus-1-3", "libx11-xcb1", "libsm6")
PATH = "/usr/local/bin:/usr/bin:/bin"
_DESKTOP_OF_CONDA = ("libgl", "libegl", "fontconfig", "libglib", "dbus", "xorg-libx11", "libzlib")
_INSTALL_INPUT_METHODS = """
export DEBIAN_FRONTEND=noninteractive
printf '#!/bin/sh\\nexit 101\\n' >/usr/sbin/policy-rc.d && chmod +x /usr/sbin/policy-rc.d  # start no service
echo force-unsafe-io >/etc/dpkg/dpkg.cfg.d/scratch
apt-get update -qq
apt-get install -qq --no-install-recommends dbus fonts-wqy-microhei ibus ibus-libpinyin \\
    fcitx-bin fcitx-module-dbus fcitx-pinyin fcitx-ui-classic \\
    fcitx5 fcitx5-chinese-addons-data fcitx5-module-punctuation libimepinyin0 libboost-iostreams1.74.0
# Without the web browser that its dictionary manager depends on.
cd /tmp && apt-get download -qq fcitx5-pinyin && dpkg --force-depends --install fcitx5-pinyin_*.deb
"""


def _once(folder, make):
    """These take minutes to make, so a later run finds them."""
    if not (done := folder.with_suffix(".done")).exists():
        print(f"Making {folder}", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        make(folder)
        done.touch()
    return folder


def _quietly(*command):
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def debian_11(cache):
    """glibc 2.31, as in Kylin V10."""
    flags = "--variant=minbase", f"--include={','.join(DESKTOP)}"
    return _once(cache / "debian", lambda root: _quietly("debootstrap", *flags, SUITE, root, own_mirror()))


def debian_11_with_input_methods(cache):
    def make(root):
        _quietly("cp", "--archive", debian_11(cache), root)
        _quietly("chroot", root, "sh", "-ec", _INSTALL_INPUT_METHODS)

    return _once(cache / "input-methods", make)


def debian_11_for_arm64(cache):
    """Only unpacked, for qemu to find libraries in."""
    debs = Debs(own_mirror(), "aarch64", cache / "arm64-apt")
    return _once(cache / "arm64", lambda root: debs.unpack(DESKTOP, root, with_dependencies=True))


def glibc_2_28(cache):
    """The C library of UOS 20, beside a desktop's libraries that were built for one still older."""
    wanted = "sysroot_linux-64=2.28", *_DESKTOP_OF_CONDA
    create = "micromamba", "create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge"
    return _once(cache / "glibc", lambda folder: _quietly(*create, "--prefix", folder, *wanted))


@dataclass(frozen=True)
class System:
    """This machine with the checkout hidden, or the system in `root`. Both see `shared` at the same path."""

    shared: Path
    root: Path | None = None
    user: str = "root"

    def command(self, *arguments, **environment):
        if self.root:
            steps = [
                step
                for folder in map(Path, ("/proc", "/dev", "/tmp/.X11-unix", self.shared))
                for inside in [self.root / folder.relative_to("/")]
                for step in (["mkdir", "-p", inside], ["mount", "--rbind", folder, inside])
            ]
        else:
            steps = [["mount", "-t", "tmpfs", "hidden", PROJECT]]
        (home := self.shared / f"home of {self.user} 张").mkdir(exist_ok=True)
        shutil.chown(home, self.user)
        settings = {"HOME": home, "LANG": "C.UTF-8", "PATH": PATH} | environment
        clean = "env", "-i", f"--chdir={home}", *(f"{name}={value}" for name, value in settings.items())
        steps.append(["exec", "chroot", f"--userspec={self.user}", self.root or "/", *clean, *arguments])
        script = "\n".join(shlex.join(map(str, step)) for step in steps)
        return ["unshare", "--net", "--mount", "sh", "-ec", script]

    def run(self, *arguments, **environment):
        return subprocess.check_output(self.command(*arguments, **environment), text=True, cwd="/")
