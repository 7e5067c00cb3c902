"""The standard streams of a process that has no console, as on Windows when it is started from an icon."""

import os
import sys
from pathlib import Path


def supply_missing_streams() -> None:
    """Python leaves each as None, and a library that draws a progress bar then fails."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115 - for good
