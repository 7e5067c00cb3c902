"""One camera station. Nothing here is shared with another room."""

import threading

from app.records.records import Records
from app.station.filing import Filing
from app.station.instrument import Instrument
from app.station.tray import Tray
from devices.calibration import Calibration
from devices.calibration.history import CalibrationHistory


class CurrentLogin:
    """Who is logged in at this station."""

    def __init__(self, records: Records) -> None:
        self._records = records

    @property
    def records(self) -> Records:
        """Hand them to a job when it is asked for. By the time it runs, they may be another's."""
        if threading.current_thread() is not threading.main_thread():
            raise RuntimeError("A background job must be given its records, and not look them up.")
        return self._records

    def switch(self, records: Records) -> None:
        self._records = records


class Station:
    def __init__(self, records: Records, has_camera: bool = True) -> None:
        self.login, self.has_camera = CurrentLogin(records), has_camera
        self.instrument = Instrument(records.folder, records.practice, has_camera=has_camera)
        self.calibrations = CalibrationHistory(records.folder)

    def calibration_in_force(self) -> Calibration | None:
        """For the camera as it is now. It reads the disk."""
        calibration = self.calibrations.in_force()
        return None if calibration and self.instrument.objection(calibration) else calibration

    @property
    def tray(self) -> Tray:
        return Tray(self.login.records.session)

    @property
    def filing(self) -> Filing:
        return Filing(self.login.records.session)
