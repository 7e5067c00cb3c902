"""Try the Windows installer under Wine: `python -m tests.packaging.windows [INSTALLER]`.

With no installer, it checks only the rules of the NSIS script. It needs Xvfb, xdotool, NSIS and iproute2, and
runs in a network of its own that has nothing but loopback.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from resources import FOLDER
from tests.packaging.windows import clinic, rules
from tests.packaging.windows.pc import switched_on


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("installer", type=Path, nargs="?")
    parser.add_argument("--pictures", type=Path, default=FOLDER.parent / "build/windows-check")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if not arguments.isolated:
        user = ["--map-root-user"] if os.geteuid() else []
        os.execvp("unshare", ["unshare", "--net", *user, *sys.orig_argv, "--isolated"])
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    arguments.pictures.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        with switched_on(scratch / "rules", arguments.pictures) as pc:
            rules.check(pc, scratch)
        if arguments.installer:
            with switched_on(scratch / "clinic", arguments.pictures) as pc:
                clinic.check(pc, scratch, arguments.installer.resolve())
    print(f"All passed. The screens and reports are in {arguments.pictures}")


if __name__ == "__main__":
    main()
