import multiprocessing
from importlib.util import find_spec

import cv2
import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from app.practice import practice_clinic
from app.screening.screener import Screener
from app.station.station import CurrentLogin
from app.ui.visit.current import CurrentVisit
from app.ui.visit.mask_editor import MaskEditor
from app.ui.visit.review import ReviewStep
from devices.photo import read_photo
from models.subject import Subject
from resources.language import Language
from tests.benchmarks.tongue_masks import biohit, iou, true_mask

needs_sam = pytest.mark.skipif(not find_spec("segment_anything"), reason="needs the train extra")
LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
GREY = np.full((480, 640, 3), 90, np.uint8)
DISC = cv2.circle(np.zeros((480, 640), np.uint8), (320, 240), 100, 1, cv2.FILLED)


@pytest.fixture
def open_editor(qtbot):
    parent = QWidget()
    qtbot.addWidget(parent)
    parent.resize(1366, 700)

    def make(rgb=GREY, labels=DISC):
        editor = MaskEditor(parent, rgb, Subject.from_labels("tongue", rgb, labels), "tongue", Language("en"))
        editor.open()
        return editor

    yield make
    for editor in parent.findChildren(MaskEditor):
        editor.reject()


def drag(qtbot, editor, start, end, button=LEFT):
    start, end = (editor.canvas.on_widget(place).toPoint() for place in (start, end))
    qtbot.mousePress(editor.canvas, button, pos=start)
    qtbot.mouseMove(editor.canvas, end)
    qtbot.mouseRelease(editor.canvas, button, pos=end)


def saved(qtbot, editor, rgb=GREY):
    with qtbot.waitSignal(editor.corrected) as signal:
        editor.save.click()
    square, labels = signal.args[0]
    return Subject("tongue", square, rgb, labels).labels_on_photo(rgb.shape[1::-1]) > 0


def test_strokes_add_and_erase_and_one_is_undone(qtbot, open_editor):
    editor = open_editor()
    assert not editor.save.isEnabled()
    drag(qtbot, editor, (0.6, 0.5), (0.7, 0.5))
    drag(qtbot, editor, (0.3, 0.5), (0.42, 0.5), RIGHT)
    editor.tools.buttons["eraser"].click()
    drag(qtbot, editor, (0.5, 0.4), (0.5, 0.6))
    editor.undo.click()
    mask = saved(qtbot, editor)
    assert (mask[240, 435], mask[240, 250], mask[240, 320]) == (True, False, True)
    assert 0.95 < iou(mask, DISC > 0) < 1


def test_a_correction_in_review_is_measured_and_can_be_taken_back(qtbot):
    say, holder = Language("en"), QWidget()
    qtbot.addWidget(holder)
    records, visit_id = practice_clinic(say)
    current = CurrentVisit(holder, CurrentLogin(records), Screener(), say)
    review = ReviewStep(current, say)
    qtbot.addWidget(review)
    review.show()

    def tongue(corrected):
        qtbot.waitUntil(
            lambda: bool(current.screening) and current.screening.views["tongue"].mask_corrected == corrected,
            timeout=60_000,
        )
        return current.screening.views["tongue"].measurements

    def edit():
        review.refresh()
        review.photo.edit_mask.click()
        return next(editor for editor in review.findChildren(MaskEditor) if editor.isVisible())

    with records:
        current.open(visit_id)
        first = tongue(corrected=False)
        editor, square = edit(), current.pictures["tongue"].frame
        editor.width_px.setValue(96)
        tip = square.top + 0.88 * square.height
        drag(qtbot, editor, (square.left, tip), (square.left + square.width, tip), RIGHT)
        editor.save.click()
        assert tongue(corrected=True)["tongue.length_to_width"] < 0.95 * first["tongue.length_to_width"]
        edit().revert.click()
        assert tongue(corrected=False) == first
        current.background.finish()


@needs_sam
def test_a_file_that_is_not_weights_is_told_and_the_brush_still_works(qtbot, open_editor, tmp_path):
    editor = open_editor()
    (tmp_path / "sam.pth").write_text("not weights")
    editor.use_weights(tmp_path / "sam.pth")
    qtbot.waitUntil(lambda: "is not the ViT-B weights" in editor.banner.text(), timeout=120_000)
    drag(qtbot, editor, (0.6, 0.5), (0.7, 0.5))
    assert saved(qtbot, editor)[240, 435]


@needs_sam
def test_real_sam_mends_a_wrong_mask_from_a_box_and_a_point(qtbot, open_editor, datasets):
    source = biohit(datasets)[0]
    rgb, truth = read_photo(source.photo).rgb, true_mask(source)
    wrong = np.roll(truth, 15, axis=1) & (np.indices(truth.shape).sum(0) // 60 % 2 == 0)
    assert iou(wrong, truth) < 0.6
    editor = open_editor(rgb, wrong.view(np.uint8))
    corner, size = np.reshape(cv2.boundingRect(truth.view(np.uint8)), (2, 2)) / truth.shape[::-1]
    editor.tools.buttons["box"].click()
    drag(qtbot, editor, corner + size, corner)
    editor.tools.buttons["point"].click()
    drag(qtbot, editor, corner + size / 2, corner + size / 2)
    qtbot.waitUntil(lambda: editor.canvas.asked is None, timeout=600_000)
    assert (editor.banner.text(), len(editor.draft.prompt.inside)) == ("", 1)
    assert iou(saved(qtbot, editor, rgb), truth) > 0.9
    qtbot.waitUntil(lambda: not multiprocessing.active_children())
