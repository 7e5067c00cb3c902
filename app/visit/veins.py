"""The photo of the sublingual veins, which the screener never sees: the physician alone reads it."""

from app.records.entities import VisitState
from app.records.stored_photo import StoredPhoto
from app.visit.analysis import ExaminedVisit
from models.subject import Pixels, Square
from resources.language import Text, text


def veins_status(stored: StoredPhoto, stained: bool) -> list[Text]:
    """How far the physician can trust it."""
    lines = [text("Failed the quality check, and was passed on by the nurse.")] if stored.passed_on else []
    if stored.calibration and stored.calibration.grades_colour:
        lines.append(text("Colour calibrated (ΔE00 {error:.1f}).", error=stored.calibration.leave_one_out_00))
    else:
        lines.append(text("Colour not calibrated."))
    if stained:
        lines.append(text("Food or medicine may have stained the tongue."))
    return [*lines, text("The station does not grade this photo.")]


def veins_frame(examined: ExaminedVisit) -> Square | None:
    """The square in the middle, where the guide was. None for a photo from elsewhere, which had no guide."""
    if examined.visit.photos["veins"].brought or examined.visit.state == VisitState.IMPORTED:
        return None
    rows, columns = examined.photos["veins"].rgb.shape[:2]
    width, height = min(rows / columns, 1), min(columns / rows, 1)
    return Square((1 - width) / 2, (1 - height) / 2, width, height)


def printed_veins(examined: ExaminedVisit) -> Pixels | None:
    if "veins" not in examined.photos:
        return None
    rgb, calibration = examined.photos["veins"].rgb, examined.visit.photos["veins"].calibration
    if frame := veins_frame(examined):
        rgb = frame.cut(rgb)
    return calibration.correct(rgb) if calibration else rgb
