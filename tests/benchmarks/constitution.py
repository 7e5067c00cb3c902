"""Scoring a large table of answers beside a small one, and the window's answer to one key."""

import random
import statistics
import tempfile
import time
from contextlib import redirect_stderr
from functools import partial
from io import StringIO
from pathlib import Path

from PySide6.QtWidgets import QApplication

from app import cli
from app.tables.writer import write_table
from models.intake import Intake
from resources.language import Language
from tests.app.ui.driver import TONGUE, Driver
from tests.benchmarks.timing import compare

COLUMNS = [f"q{number}" for number in range(1, 34)]


def answers(folder, people):
    draw, path = random.Random(people), folder / f"{people}.csv"
    rows = ({"id": person} | {it: draw.randint(1, 5) for it in COLUMNS} for person in range(people))
    write_table(path, ["id", *COLUMNS], rows)
    return path


def score(table):
    (out := table.with_suffix(".jsonl")).unlink(missing_ok=True)
    with redirect_stderr(StringIO()):
        assert cli.main(["constitution", str(table), "--form", "elderly", "--out", str(out)]) == 0


def keys():
    application = QApplication([])
    seat = Driver.start(None, Language("zh"))
    seat.ready()
    seat.open_new("张三", TONGUE)
    seat.current.edit_intake(Intake(40, "female"))
    seat.go_to("constitution")
    seconds = []
    for _ in range(26):
        start = time.perf_counter()
        seat.press("3")
        application.processEvents()
        seconds.append(time.perf_counter() - start)
    assert seat.current.consulting.constitution.complete
    usual_ms, longest_ms = statistics.median(seconds) * 1e3, max(seconds) * 1e3
    print(f"A key, until painted: {usual_ms:.0f} ms, at most {longest_ms:.0f} ms")
    seat.close()


def main():
    with tempfile.TemporaryDirectory() as folder:
        large, small = (partial(score, answers(Path(folder), people)) for people in (100_000, 10_000))
        compare("Scoring 100,000 rows, beside 10,000", large, small, rounds=1)
    keys()


if __name__ == "__main__":
    main()
