"""The `train` extra, which brings torch for training and for SAM."""

import re
import shlex
import sys
from importlib.metadata import requires
from importlib.util import find_spec
from pathlib import Path

from resources import FOLDER
from resources.language import Text, UserError, text

_MODULES = ("imblearn", "onnx", "segment_anything", "timm", "torch", "transformers")


def missing_extra() -> Text | None:
    """How to add it to this very installation, if it is not there."""
    if all(map(find_spec, _MODULES)):
        return None
    if not find_spec("pip"):
        if sys.platform == "win32":
            return text(
                "Training and SAM are not installed. Run the installer again, and tick “Model training”."
            )
        return text("Training and SAM are not part of the offline bundle. They need a full installation.")
    return text(
        "Training and SAM are not installed. Add them with: {command}", command=shlex.join(_command())
    )


def require_extra() -> None:
    if missing := missing_extra():
        raise UserError(missing)


def _command() -> list[str]:
    if Path(sys.prefix) == FOLDER.parent / ".venv":
        return [str(FOLDER.parent / "packaging" / "setup"), "train"]
    wanted = (re.fullmatch(r"(.+); extra == .train.", each) for each in requires("wangzhen") or ())
    return [sys.executable, "-m", "pip", "install", *(each[1] for each in wanted if each)]
