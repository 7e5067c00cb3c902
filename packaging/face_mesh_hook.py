"""Build hook: put Google's two Face Mesh files into `resources/face_mesh/`.

They are taken from the makers' own wheel, which is downloaded but never installed: it pins an old numpy,
and later releases hold no models. It runs for editable installs too.
"""

import hashlib
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# One fixed wheel, whatever machine builds: the two files are the same on every platform.
WHEEL = "mediapipe==0.10.21 --hash=sha256:05dc4a9e593655a79558d05d6227d31018c2537a4bd3362b51e230cf22aecfe3"
WHEEL_TAGS = "--python-version 3.11 --implementation cp --abi cp311 --platform manylinux_2_28_x86_64"
SHA256 = {
    "mediapipe/modules/face_detection/face_detection_short_range.tflite": (
        "bbff11cebd1eb27a1e004cae0b0e63ec8c551cbf34a4451148b4908b8db3eca8"
    ),
    "mediapipe/modules/face_landmark/face_landmark.tflite": (
        "1055cb9d4a9ca8b8c688902a3a5194311138ba256bcc94e336d8373a5f30c814"
    ),
}


class FaceMeshHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        folder = Path(self.root) / "resources" / "face_mesh"
        if not all(_intact(folder / Path(member).name, digest) for member, digest in SHA256.items()):
            _fetch(folder)


def _intact(file: Path, digest: str) -> bool:
    return file.is_file() and hashlib.sha256(file.read_bytes()).hexdigest() == digest


def _fetch(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        requirement = Path(scratch) / "requirement.txt"  # pip takes a hash only from a file
        requirement.write_text(WHEEL)
        download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:"]
        subprocess.run([*download, *WHEEL_TAGS.split(), "-d", scratch, "-r", requirement], check=True)
        with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
            for member in SHA256:
                (folder / Path(member).name).write_bytes(wheel.read(member))
