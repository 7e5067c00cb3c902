import cv2
import numpy as np
import pytest

from app.records.entities import Consent, Identity
from app.records.records import practice_records
from app.transfer.mask_export import export_masks
from devices.photo import decode_photo
from models.recipes.tongue.scenes import load_example
from models.recipes.tongue.sources import labelme_sources
from models.subject import Subject
from resources.language import Language, UserError
from tests.benchmarks.tongue_masks import iou


@pytest.fixture
def records():
    """Two patients, of whom one consented to training. Each mask is the red part of its photo."""
    labels = cv2.ellipse(np.zeros((600, 900), np.uint8), (600, 250), (90, 130), 20, 0, 360, 1, cv2.FILLED)
    bgr = np.where(labels[..., None], (90, 90, 200), 40).astype(np.uint8)
    photo = decode_photo(cv2.imencode(".png", bgr)[1].tobytes(), "王芳.png")
    with practice_records(Language("en")) as records:
        for name, training in (("王芳", True), ("李雷", False)):
            patient = records.patients.register(Identity(name), Consent(photos=True, training=training))
            visit = records.visits.open(patient.id)
            for view in ("tongue", "face"):
                subject = Subject.from_labels(view, photo.rgb, labels)
                visit = records.visits.add_photo(visit, view, photo, None, False)
                records.visits.save_mask(visit, view, (subject.square, subject.labels))
        yield records


def test_the_recipe_reads_an_exported_mask_in_its_place(records, tmp_path):
    assert str(export_masks(records.session, tmp_path / "masks").summary).startswith("Exported 1 ")
    assert [folder.name for folder in (tmp_path / "masks").iterdir()] == ["tongue"]
    (source,) = labelme_sources(tmp_path / "masks/tongue")
    example = load_example(source)
    assert iou(example.mask > 127, example.rgb[..., 0] > 120) > 0.98
    assert "王" not in source.photo.name + source.mask.read_text("utf-8")


def test_faces_go_only_when_asked_for_and_never_into_an_older_export(records, tmp_path):
    assert str(export_masks(records.session, tmp_path / "masks", faces=True).summary).startswith(
        "Exported 2 "
    )
    with pytest.raises(UserError, match="already exists"):
        export_masks(records.session, tmp_path / "masks")
    assert len(list(tmp_path.glob("masks/*/*"))) == 4
