"""Photographing the colour chart at the station."""

from dataclasses import replace

from app.station.instrument import Instrument
from devices.calibration.calibrate import CalibrationResult, calibrate
from devices.calibration.chart import Edition
from devices.calibration.checks import Refusal
from devices.calibration.history import CalibrationHistory
from devices.cameras.camera import Capture
from devices.photo import Photo, decode_photo
from devices.setup import Setup
from resources.language import joined, text

NOT_CALIBRATED = text("The colour is not calibrated today: photograph the chart under Calibration.")


def calibrate_station(
    capture: Capture,
    instrument: Instrument,
    history: CalibrationHistory,
    edition: Edition,
    valid_hours: float,
) -> tuple[Photo, CalibrationResult]:
    """A chart that is refused leaves the calibration in force as it was."""
    photo = decode_photo(capture.data, capture.name)
    attempt = calibrate(photo, edition, valid_hours)
    refusal = attempt.inspection.refusal
    if refusal and not attempt.inspection.sure and not instrument.link.status.tethered:
        instrument.link.strays.append(capture)  # it may be a patient's, and this is its only copy
        kept = text(
            "{reason} The photo is under Unassigned, in case it is a patient's.", reason=refusal.reason
        )
        return photo, CalibrationResult(replace(attempt.inspection, refusal=replace(refusal, reason=kept)))
    capture.release()
    if deviations := instrument.profile.deviations(Setup.of(photo.exif)):
        return photo, CalibrationResult(
            replace(attempt.inspection, refusal=Refusal("protocol", joined(deviations)))
        )
    if attempt.calibration:
        history.add(attempt.calibration)
        instrument.learn_protocol(photo)
    return photo, attempt
