"""How long the window goes without answering."""

import time
from typing import NamedTuple

from PySide6.QtCore import Qt, QTimer

STALL_S = 0.1


class Gap(NamedTuple):
    """In seconds."""

    clock: float
    own: float  # the processor's time for the window's thread
    process: float  # and for all of the station's threads, which is what one core must get through
    doing: str


def _now():
    return time.perf_counter(), time.thread_time(), time.process_time()


class Pulse:
    """A timer that can only beat while the window is free."""

    def __init__(self, doing):
        self.doing = doing
        self.gaps = []
        self._last = _now()
        self._timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer, timeout=self._beat)
        self._timer.start()

    def _beat(self):
        before, self._last = self._last, _now()
        gap = Gap(*(now - then for now, then in zip(self._last, before, strict=True)), self.doing)
        if gap.clock > 0.01:
            self.gaps.append(gap)

    def take(self):
        """The gaps since the last time."""
        gaps, self.gaps = self.gaps or [Gap(0, 0, 0, self.doing)], []
        return gaps

    def report(self, title, each=False):
        """With `each`, also the longest of each thing that was done."""
        gaps = self.take()
        longest, busiest = max(gaps), max(gaps, key=lambda gap: gap.own)
        stalls = sum(gap.clock > STALL_S for gap in gaps)
        print(
            f"{title}: longest stall {longest.clock * 1e3:.0f} ms ({longest.doing}), {stalls} over "
            f"{STALL_S * 1e3:.0f} ms; most processor time in one {busiest.own * 1e3:.0f} ms ({busiest.doing})"
        )
        for doing in dict.fromkeys(gap.doing for gap in gaps) if each else ():
            print(f"  {doing}: {longest_of([gap for gap in gaps if gap.doing == doing])}")


def longest_of(gaps):
    clock, own, process = (max(times) * 1e3 for times in list(zip(*gaps, strict=True))[:3])
    return f"stall {clock:.0f} ms (processor: the window's {own:.0f}, all threads' {process:.0f})"
