"""How long the window goes without answering."""

import time

from PySide6.QtCore import Qt, QTimer

STALL_S = 0.1


class Pulse:
    """A timer that can only beat while the window is free."""

    def __init__(self, doing):
        self.doing = doing
        self.gaps = []  # seconds, of which the window's own work, and what was being done
        self._last = time.perf_counter(), time.thread_time()
        self._timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer, timeout=self._beat)
        self._timer.start()

    def _beat(self):
        (wall, own), self._last = self._last, (time.perf_counter(), time.thread_time())
        if self._last[0] - wall > 0.01:
            self.gaps.append((self._last[0] - wall, self._last[1] - own, self.doing))

    def report(self, title):
        gaps, self.gaps = self.gaps or [(0, 0, self.doing)], []
        wall, _, doing = max(gaps)
        _, own, own_doing = max(gaps, key=lambda gap: gap[1])
        stalls = sum(gap[0] > STALL_S for gap in gaps)
        print(
            f"{title}: longest stall {wall * 1e3:.0f} ms ({doing}), {stalls} over "
            f"{STALL_S * 1e3:.0f} ms; most processor time in one {own * 1e3:.0f} ms ({own_doing})"
        )
