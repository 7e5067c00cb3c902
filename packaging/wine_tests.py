"""Run tests on the Windows program under Wine, as a Chinese user with a GBK console.

    .venv/bin/python packaging/wine_tests.py [--all] [PYTEST ARGUMENT...]

The program is laid out as the installer carries it. Without `--all` it has no training extra and no data
sets, and the tests marked `slow` are left out, which is what CI has time for.
"""

import argparse
import io
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from payload import PROJECT, add_wheels, install, pinned
from targets import TARGETS

TESTS = (
    "tests/app/records",
    "tests/app/tables",
    "tests/app/commands",
    "tests/resources/test_held_files.py",
    "tests/app/packs/test_process.py",
    "tests/models/test_network.py",
    "tests/app/rooms/test_commands.py::test_commands_work_beside_a_real_server_and_from_a_folder_paired_with_it",
    "tests/app/ui/test_window.py::test_from_first_start_and_an_empty_form_to_a_saved_pdf",
)
_TEST_TOOLS = (
    "hypothesis",
    "pillow-heif",
    "pypdf",
    "pytest",
    "pytest-qt",
    "pytest-random-order",
    "xlwt",
    "onnx",
)
_WINDOWS = TARGETS["windows"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--all", action="store_true", help="with torch, the data sets and the slow tests")
    arguments, for_pytest = parser.parse_known_args()
    if not any(each.startswith("tests") for each in for_pytest):
        for_pytest += TESTS
    with tempfile.TemporaryDirectory(prefix="wangzhen-wine-") as scratch:
        wine: list[str | Path] = [PROJECT / "packaging/wine", scratch]
        try:
            subprocess.run(wine, check=True)
            home = Path(scratch, "drive_c/望诊 测试/python")
            _lay_out(home, arguments.all)
            command = [*wine, home / "python.exe", "-m", "pytest", *for_pytest]
            return _run(command, _WINDOWS.packages(home), arguments.all)
        finally:
            subprocess.run([*wine, "--stop"], check=False)


def _lay_out(home: Path, everything: bool) -> None:
    """The tests lie beside the program's packages, as they do in the checkout."""
    install(_WINDOWS, home)
    extras = *pinned("dev"), *pinned("train")
    tools = [each for each in extras if everything or each.partition("==")[0] in _TEST_TOOLS]
    add_wheels(_WINDOWS, home, *tools)
    packages = _WINDOWS.packages(home)
    shutil.copytree(PROJECT / "tests", packages / "tests", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(PROJECT / "pyproject.toml", packages)


def _run(command: list[str | Path], folder: Path, everything: bool) -> int:
    variables = dict(os.environ)
    if (data := variables.pop("WANGZHEN_DATASETS", None)) and everything:
        variables["WANGZHEN_DATASETS"] = f"Z:{Path(data).resolve()}"  # Wine's drive for this machine's files
    with subprocess.Popen(
        command if everything else [*command, "-m", "not slow"],
        cwd=folder,
        env=variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as tests:
        assert tests.stdout
        for line in io.TextIOWrapper(tests.stdout, "gbk", "replace"):
            print(line, end="", flush=True)
    return tests.returncode


if __name__ == "__main__":
    sys.exit(main())
