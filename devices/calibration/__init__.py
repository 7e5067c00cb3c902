"""From a photo of the 24-patch chart to a colour correction."""

from devices.calibration.calibration import Calibration, load_calibration

__all__ = ["Calibration", "load_calibration"]
