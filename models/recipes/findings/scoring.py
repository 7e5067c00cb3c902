"""How often drafts are right and wrong, with every grade weighing alike."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

MIN_CASES = 5  # of a grade, for it to be scored
# The plain question that an item answers. Grades that share a word here differ only in degree.
_IN_KIND = {
    "light": "present",
    "severe": "present",
    "light_yellow": "yellow",
    "crimson": "red",
    "dark_red": "red",
    "purple": "dusky",
}


@dataclass(frozen=True)
class Tally:
    drafts: dict[str, Counter[str | None]]  # by the labelled grade

    @classmethod
    def of(
        cls, pairs: Iterable[tuple[str, str | None]], in_kind: bool = True, least: int = MIN_CASES
    ) -> "Tally":
        """From each case's label and draft."""
        words, drafts = _IN_KIND if in_kind else {}, defaultdict[str, Counter[str | None]](Counter)
        for label, draft in pairs:
            drafts[words.get(label, label)][draft and words.get(draft, draft)] += 1
        return cls({label: counts for label, counts in drafts.items() if counts.total() >= least})

    @property
    def right(self) -> float:
        return float(np.mean([counts[label] / counts.total() for label, counts in self.drafts.items()]))

    @property
    def open(self) -> float:
        return float(np.mean([counts[None] / counts.total() for counts in self.drafts.values()]))

    @property
    def wrong(self) -> float:
        return 1 - self.right - self.open

    def __str__(self) -> str:
        grades = ", ".join(
            f"{label} {counts[label]}/{counts[None]}/{counts.total() - counts[label] - counts[None]}"
            for label, counts in sorted(self.drafts.items())
        )
        return f"right {self.right:.1%}, wrong {self.wrong:.1%} (right/open/wrong: {grades})"
