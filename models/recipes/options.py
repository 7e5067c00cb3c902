"""The command line that the recipes share."""

import argparse
from pathlib import Path

STAMPS = Path("/usr/share/tuxpaint/stamps")  # Debian's tuxpaint-stamps-default


def recipe_parser(about: str | None, out: Path) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("datasets", type=Path, help="the folder that holds tongue/ and face/")
    parser.add_argument("--out", type=Path, default=out, help="by default, what is shipped is replaced")
    return parser
