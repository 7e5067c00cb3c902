"""A mask while it is being corrected, over the whole photo, with undo."""

from collections import deque
from dataclasses import dataclass, replace

import cv2
import numpy as np

from models.segmentation.sam_prompt import Place, Prompt
from models.segmentation.tongue import largest_patch
from models.subject import SIDE, Labels, Pixels, Square, Subject, View
from resources.language import UserError, text

_MIN_SIDE = 1280  # px, so that a small photo can be edited as finely as a large one
_UNDO_STEPS = 50
_MIN_SHARE = 0.05  # of its own square; a whole tongue or face fills a third or more
_MIN_ACROSS_PX = 32
_CRUMB_SHARE = 0.02  # of the largest part


@dataclass(frozen=True, eq=False)
class _State:
    labels: Labels
    prompt: Prompt | None = None  # the one that gave these labels, which a further click refines
    beneath: Labels | None = None  # the labels before that prompt was begun


class MaskDraft:
    def __init__(self, view: View, rgb: Pixels, subject: Subject | None) -> None:
        self.view, self._rgb, self._subject = view, rgb, subject
        scale = max(_MIN_SIDE / max(rgb.shape[:2]), 1)
        self._size = (round(rgb.shape[1] * scale), round(rgb.shape[0] * scale))
        labels = subject.labels_on_photo(self._size) if subject else np.zeros(self._size[::-1], np.uint8)
        self._first = self._state = _State(labels)
        self._past: deque[_State] = deque(maxlen=_UNDO_STEPS)
        self._future: list[_State] = []

    @property
    def labels(self) -> Labels:
        return self._state.labels

    @property
    def prompt(self) -> Prompt:
        return self._state.prompt or Prompt()

    @property
    def changed(self) -> bool:
        return not np.array_equal(self.labels, self._first.labels)

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def begin_stroke(self) -> None:
        """All that is painted from now until the next is one step to undo."""
        self._push(_State(self.labels.copy()))

    def paint(self, start: Place, end: Place, width: float, label: int) -> None:
        """`width` is a fraction of the photo's."""
        ends = np.rint((np.array([start, end]) * self._size - 0.5) * 16).astype(int).tolist()
        cv2.line(self.labels, *ends, int(label), max(round(width * self._size[0]), 1), shift=4)

    def select(self, prompt: Prompt, selection: Labels, label: int) -> None:
        """Take SAM's answer: as the whole tongue, or as a part of the face that gets this label."""
        chosen = cv2.resize(selection * np.uint8(255), self._size) > 127
        refines = prompt.inside or prompt.outside
        beneath = self._state.beneath if refines and self._state.beneath is not None else self.labels
        if self.view == "tongue":
            labels = largest_patch(chosen)
        else:
            labels = np.where(chosen, np.uint8(label), beneath)
        self._push(_State(labels, prompt, beneath))

    def end_prompt(self) -> None:
        """The next click then starts a new selection, and this one stays."""
        self._state = replace(self._state, prompt=None, beneath=None)

    def undo(self) -> None:
        if self._past:
            self._future.append(self._state)
            self._state = self._past.pop()

    def redo(self) -> None:
        if self._future:
            self._past.append(self._state)
            self._state = self._future.pop()

    def result(self) -> tuple[Square, Labels]:
        """A face keeps its square while it fits, since its landmarks are placed in that."""
        labels = _without_crumbs(self.labels) if self.view == "tongue" else self.labels
        if max(cv2.boundingRect(labels)[2:]) >= _MIN_ACROSS_PX:
            square = self._subject.square if self._subject and self._fits_face(self._subject) else None
            subject = Subject.from_labels(self.view, self._rgb, labels, square)
            if np.count_nonzero(subject.labels) >= _MIN_SHARE * SIDE**2:
                return subject.square, subject.labels
        raise UserError(
            text("Too little is marked, or it is scattered. Mark it whole, and erase stray marks.")
        )

    def _fits_face(self, subject: Subject) -> bool:
        covered = subject.square.paste(np.ones((SIDE, SIDE), np.uint8), self._size, smooth=False)
        return self.view == "face" and not self.labels[covered == 0].any()

    def _push(self, state: _State) -> None:
        self._past.append(self._state)
        self._state, self._future = state, []


def _without_crumbs(mask: Labels) -> Labels:
    """What an eraser leaves beside its stroke would count towards the tongue's length and zones."""
    _, parts = cv2.connectedComponents(mask)
    areas = np.bincount(parts[mask > 0], minlength=1)
    return mask * (areas >= _CRUMB_SHARE * areas.max())[parts]
