"""The masks that physicians corrected, as LabelMe JSON beside a close cut of each photo."""

import secrets
import shutil
from collections.abc import Callable
from pathlib import Path

import cv2

from app.records.cohort import Cohort
from app.records.faults import disk_faults
from app.records.place import refuse_inside
from app.records.rights import Right
from app.records.seat import Seat
from app.records.stored_photo import Mask, StoredPhoto
from models.segmentation.labelme import to_labelme
from models.segmentation.sam_prompt import WHOLE_PHOTO
from models.subject import VIEWS, Subject, View
from resources.language import Text, UserError, text

_SIDE = 576  # px; as large as the tongue network's recipe keeps a picture


def export_masks(
    seat: Seat, folder: Path, faces: bool = False, step: Callable[[], object] = lambda: None
) -> int:
    """Of patients who consented to training. A face names its owner, so it goes only when asked for."""
    seat.require(Right.ADMINISTER)
    refuse_inside(folder, seat.store.folder)
    if folder.exists():  # an older export could hold someone who has since withdrawn
        raise UserError(text("{path} already exists. Choose another name.", path=str(folder)))
    views, patients, count = VIEWS if faces else VIEWS[:1], set(), 0
    with seat.store.copying, disk_faults(folder.parent):
        folder.mkdir(parents=True)
        try:
            for visit in Cohort(seat).with_corrected_masks():
                step()
                for view in views:
                    if (photo := visit.photos.get(view)) and photo.mask:
                        _write(folder / view, view, photo, photo.mask)
                        patients.add(visit.person.id)
                        count += 1
            with seat.change(Right.ADMINISTER) as change:
                change.log_each("exported_identified" if faces else "exported", sorted(patients))
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
    return count


def masks_summary(count: int) -> Text:
    return text("Exported {count} corrected masks. The pictures are not encrypted.", count=count)


def _write(folder: Path, view: View, photo: StoredPhoto, mask: Mask) -> None:
    """Uncorrected, as the segmenter sees it; with no metadata, and under a name that leads nowhere."""
    rgb = mask.square.cut(photo.read().pixels(int(_SIDE / mask.square.width) + 1), _SIDE)
    labels = Subject(view, WHOLE_PHOTO, rgb, mask.labels).labels_on_photo((_SIDE, _SIDE))
    picture = folder / f"{secrets.token_hex(6)}.png"
    folder.mkdir(exist_ok=True)
    picture.write_bytes(cv2.imencode(".png", rgb[..., ::-1])[1].tobytes())
    picture.with_suffix(".json").write_bytes(to_labelme(view, labels, picture.name))
