"""The `wangzhen` command. With no subcommand it opens the station."""

import argparse
import gc
import locale
import os
import sys
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from app import __version__
from app.commands import BAD_INPUT, UNEXPECTED_ERROR
from app.commands.console import OutputLost, guarded_console, print_error
from app.commands.core_dumps import forbid_core_dumps
from app.station.data_folder import default_data_folder
from app.station.window_language import remembered_language
from resources.error_log import ErrorLog, logging_errors, report_error
from resources.language import CODES, Code, Language, UserError, text

# Each is a module of `app.commands`, imported only when it is run, so that the window opens quickly.
COMMANDS = {
    "screen": text("screen one patient from photos and measurements"),
    "batch": text("screen every row of a table"),
    "constitution": text("score a table of answers to a constitution form"),
    "check": text("check the quality of photos"),
    "segment": text("write the masks of photos"),
    "calibrate": text("fit a colour correction to a photo of the chart"),
    "train": text("train a model pack on a table with photos"),
    "evaluate": text("test a model pack on another cohort"),
    "measure": text("write every measurement and finding of a table's photos"),
    "compare": text("compare groups of patients, as a paper's first table does"),
    "records": text("create, import, export, verify, back up or restore the records"),
    "pool": text("send cohort files to a study centre, or receive them and train on them"),
    "serve": text("serve the records to other rooms, with no window"),
    "pair": text("pair this PC with the one that keeps the records"),
    "weights": text("show, try or choose weights that were rebuilt from a clinic's data"),
    "self-check": text("check the camera, calibration, models, fonts, disk and backup"),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(BAD_INPUT, f"{self.prog}: {message}\n")  # the one line, without the usage


def main(argv: list[str] | None = None) -> int:
    forbid_core_dumps()
    if argv is None:  # the process is the command's own
        argv = sys.argv[1:]
        gc.disable()  # until its modules are imported, which leaves no garbage to look for
    # Taken out first, so that it may stand anywhere and the help itself is in that language.
    language = _Parser(prog="wangzhen", add_help=False, allow_abbrev=False)
    language.add_argument("--lang", choices=CODES, help="English / 中文")
    with guarded_console():
        chosen, argv = language.parse_known_args(argv)
    opens_window = not (argv and argv[0] in COMMANDS)
    say = Language(chosen.lang or (opens_window and remembered_language()) or system_language())
    log = ErrorLog(default_data_folder(), partial(print_error, say=say), f"Wangzhen {__version__}")
    with logging_errors(log):
        try:
            return _run(argv, language, say, log)
        except (UserError, OutputLost) as error:
            print_error(error.message, say)
            return BAD_INPUT
        except KeyboardInterrupt:
            return 130
        except Exception as error:
            print_error(report_error(error), say)
            return UNEXPECTED_ERROR


def system_language() -> Code:
    names = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    name = next(filter(None, names), locale.getlocale()[0] or "")
    return "zh" if name.lower().startswith(("zh", "chinese")) else "en"


def _run(argv: list[str], language: _Parser, say: Language, log: ErrorLog) -> int:
    with guarded_console():
        if argv and (name := argv[0]) in COMMANDS:
            command = import_module(f"app.commands.{name.replace('-', '_')}")
            if not gc.isenabled():
                gc.freeze()  # or every collection, and the exit, would walk through all that was imported
                gc.enable()
            parser = _Parser(prog=f"wangzhen {name}", description=say(COMMANDS[name]), parents=[language])
            command.add_arguments(parser, say)
            arguments = parser.parse_args(argv[1:], argparse.Namespace(lang=say.code))
            log.data = getattr(arguments, "data", None) or log.data
            return command.run(arguments, say)
        arguments = _station_parser(language, say).parse_args(argv)
    log.data = None if arguments.practice else arguments.data or log.data
    from app.ui.launch import launch

    return launch(log.data, say, log)


def _station_parser(language: _Parser, say: Language) -> _Parser:
    parser = _Parser(
        prog="wangzhen",
        usage="wangzhen [--practice] [--data DIR]\n       wangzhen COMMAND [--help]",
        description=say("Tongue and face inspection. With no command, opens the station."),
        epilog="\n".join(f"  {name:14}{say(purpose)}" for name, purpose in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        parents=[language],
    )
    parser.add_argument("--practice", action="store_true", help=say("practise with no camera and no data"))
    parser.add_argument("--data", type=Path, metavar="DIR", help=say("the folder of the records"))
    return parser
