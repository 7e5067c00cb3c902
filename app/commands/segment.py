"""`wangzhen segment`: a mask for each photo, at the upright photo's size."""

import argparse
import hashlib
import sys
import zlib
from collections import Counter
from functools import lru_cache, partial
from pathlib import Path

import cv2
import numpy as np

from app.commands import BAD_INPUT
from app.commands.wildcards import expanded
from devices.photo import read_photo
from models.segmentation.face import FaceSegmenter
from models.segmentation.sam_engine import SamSegmenter
from models.segmentation.sam_prompt import KINDS, SamWeights
from models.segmentation.tongue import TongueSegmenter
from models.subject import VIEWS
from resources.files import make_folder, refuse_overwriting
from resources.language import Language, UserError, text
from resources.outputs import check_output, write_output

_HEADER_BYTES = 33  # a PNG's signature and its first chunk


def add_arguments(parser: argparse.ArgumentParser, say: Language) -> None:
    add = parser.add_argument
    add("--view", choices=VIEWS, required=True)
    add("photos", nargs="+", metavar="PHOTO")
    add("--out", type=Path, required=True, metavar="DIR", help=say("the folder for the masks"))
    add("--engine", choices=("station", *KINDS), default="station", help=say("SAM takes seconds a photo"))
    add("--weights", type=Path, metavar="FILE", help=say("SAM's, instead of the model hub's"))


def run(arguments: argparse.Namespace, say: Language) -> int:
    targets = _targets([*map(Path, expanded(arguments.photos))], arguments.out)
    segmenter = _segmenter(arguments)

    @lru_cache(maxsize=1)
    def mask_png(path: Path) -> bytes:
        photo = read_photo(path)
        subject = segmenter.find(photo.rgb)
        labels = subject.labels_on_photo(photo.size) if subject else np.zeros(photo.size[::-1], np.uint8)
        return cv2.imencode(".png", labels * 255 if arguments.view == "tongue" else labels)[1].tobytes()

    def is_mask_of(photo: Path, target: Path) -> bool:
        """The first release marked no mask, so one of its masks is known only by making it again."""
        found = target.read_bytes()
        try:
            return _is_marked(found) or found == mask_png(photo)
        except UserError:
            return False

    make_folder(arguments.out)
    for path, target in targets.items():
        check_output(target, partial(is_mask_of, path))
    code = 0
    for path, target in targets.items():
        try:
            png = mask_png(path)
        except UserError as error:
            print(say(error.message), file=sys.stderr)
            code = BAD_INPUT
            continue
        write_output(target, _marked(png), partial(is_mask_of, path))
        print(target)
    return code


def _mark(png: bytes) -> bytes:
    """A text chunk with the file's hash, since an editor may keep the chunk of a mask that it corrects."""
    content = b"Software\0wangzhen segment " + hashlib.sha256(png).hexdigest().encode()
    return len(content).to_bytes(4) + b"tEXt" + content + zlib.crc32(b"tEXt" + content).to_bytes(4)


def _marked(png: bytes) -> bytes:
    return png[:_HEADER_BYTES] + _mark(png) + png[_HEADER_BYTES:]


def _is_marked(png: bytes) -> bool:
    return png == _marked(png[:_HEADER_BYTES] + png[_HEADER_BYTES + len(_mark(b"")) :])


def _segmenter(arguments: argparse.Namespace) -> TongueSegmenter | FaceSegmenter | SamSegmenter:
    own = TongueSegmenter() if arguments.view == "tongue" else FaceSegmenter()
    if arguments.engine != "station":
        return SamSegmenter(own, SamWeights(arguments.engine, arguments.weights))
    if arguments.weights:
        raise UserError(text("--weights needs --engine sam or medsam."))
    return own


def _targets(photos: list[Path], folder: Path) -> dict[Path, Path]:
    """Where each mask goes, once it is sure that none would replace a photo or another mask."""
    targets = {photo: folder / f"{photo.stem}.png" for photo in photos}
    refuse_overwriting(targets.values(), photos)
    uses = Counter(target.name.casefold() for target in targets.values())
    for target in targets.values():
        if uses[target.name.casefold()] > 1:
            raise UserError(text("Two photos would both be written to {name}.", name=target.name))
    return targets
