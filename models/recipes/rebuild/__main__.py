"""Rebuild every shipped weight from a folder of data. `docs/weights.md` gives the folder's layout."""

import argparse
import io
import sys
from pathlib import Path

from models.recipes.rebuild.budget import FULL, TRIAL
from models.recipes.rebuild.data import OPTIONAL, UnfitData, read_data
from resources import weights
from resources.extra import require_extra
from resources.language import CODES, Language, UserError, text

BAD_INPUT = 2


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m models.recipes.rebuild", description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    goal = parser.add_mutually_exclusive_group(required=True)
    goal.add_argument(
        "--out", type=Path, metavar="DIR", help="a new folder, or that of a run to take up again"
    )
    goal.add_argument("--check", action="store_true", help="only check the data")
    parser.add_argument("--trial", action="store_true", help="a few minutes, for weights that cannot be used")
    parser.add_argument("--without", choices=OPTIONAL, action="append", default=[], help="data that you lack")
    parser.add_argument("--lang", choices=CODES, default="en")
    options = parser.parse_args(argv)
    say = Language(options.lang)
    try:
        _run(options, say)
    except UnfitData as error:
        print(*map(say, error.lines()), sep="\n", file=sys.stderr)
    except UserError as error:
        print(say(error.message), file=sys.stderr)
    except KeyboardInterrupt:
        print(say("Stopped. The same command goes on from here."), file=sys.stderr)
        return 130
    else:
        return 0
    return BAD_INPUT


def _run(options: argparse.Namespace, say: Language) -> None:
    budget = TRIAL if options.trial else FULL
    data = read_data(options.data, budget, options.without)
    print(say("The data can be used."), file=sys.stderr)
    if options.check:
        return
    require_extra()
    from models.recipes.pyramid import require_encoder  # torch, which the check does without
    from models.recipes.rebuild.run import rebuild
    from models.recipes.rebuild.steps import STEPS
    from models.training.networks.encoders import device

    require_encoder()
    print(say(text("Training on: {device}", device=device().type)), file=sys.stderr)
    made = rebuild(data, budget, options.out, STEPS, lambda line: print(say(line), file=sys.stderr))
    print(say(weights.TRIAL if budget.trial else made.description))


if __name__ == "__main__":
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a GBK console lacks some of the messages' signs
            stream.reconfigure(errors="replace")
    sys.exit(main())
