import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.segmentation.draft import MaskDraft
from models.segmentation.sam_prompt import Prompt
from models.subject import Region, Subject
from resources.language import UserError

RGB = np.zeros((480, 640, 3), np.uint8)
places = st.tuples(st.floats(-0.5, 1.5), st.floats(-0.5, 1.5))


def disc(x, radius, label=1):
    return cv2.circle(np.zeros(RGB.shape[:2], np.uint8), (x, 240), radius, int(label), cv2.FILLED)


def draft_of(view, label=1):
    subject = Subject.from_labels(view, RGB, disc(320, 100, label))
    return MaskDraft(view, RGB, subject), subject


@given(st.lists(st.tuples(places, places, st.floats(0, 0.2), st.integers(0, 1)), max_size=4))
def test_undo_and_redo_retrace_every_stroke(strokes):
    draft, _ = draft_of("tongue")
    states = [draft.labels.copy()]
    for stroke in strokes:
        draft.begin_stroke()
        draft.paint(*stroke)
        states.append(draft.labels.copy())
    for state in states[-2::-1]:
        draft.undo()
        assert np.array_equal(draft.labels, state)
    assert not draft.changed
    assert not draft.can_undo
    for state in states[1:]:
        draft.redo()
        assert np.array_equal(draft.labels, state)


def test_a_tongue_can_be_moved_outside_its_old_square():
    draft, _ = draft_of("tongue")
    draft.select(Prompt(inside=((0.1, 0.5),)), disc(70, 50), 1)
    square, _ = draft.result()
    assert (square.left + square.width / 2) * 640 == pytest.approx(70, abs=1)


def test_refining_a_selection_on_a_face_restores_what_it_no_longer_holds():
    draft, subject = draft_of("face", Region.CHEEK)
    first = Prompt(inside=((0.5, 0.5),))
    draft.select(first, disc(320, 80), Region.OUTSIDE)
    draft.select(Prompt(inside=first.inside, outside=((0.6, 0.5),)), disc(320, 20), Region.OUTSIDE)
    square, labels = draft.result()
    assert square == subject.square
    assert (labels[192, 192], labels[192, 270]) == (Region.OUTSIDE, Region.CHEEK)


@pytest.mark.parametrize("dots", [[], [(0.5, 0.5)], [(0.1, 0.1), (0.9, 0.9)]])
def test_nothing_or_a_few_dots_is_no_tongue(dots):
    draft = MaskDraft("tongue", RGB, None)
    draft.begin_stroke()
    for dot in dots:
        draft.paint(dot, dot, 0.01, 1)
    with pytest.raises(UserError, match="Too little"):
        draft.result()


def test_a_sliver_left_beside_the_eraser_is_dropped_and_a_real_second_part_kept():
    for erased_at, parts in ((0.32, 1), (0.5, 2)):
        draft, _ = draft_of("tongue")
        draft.begin_stroke()
        draft.paint((0, erased_at), (1, erased_at), 0.03, 0)
        assert cv2.connectedComponents(draft.labels)[0] - 1 == 2
        assert cv2.connectedComponents(draft.result()[1])[0] - 1 == parts
