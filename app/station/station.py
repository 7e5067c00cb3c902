"""One camera station. Nothing here is shared with another room."""

from app.records.records import Records
from app.station.instrument import Instrument
from app.station.login import CurrentLogin
from app.station.tray import Tray
from devices.calibration.history import CalibrationHistory


class Station:
    def __init__(self, records: Records) -> None:
        self.login = CurrentLogin(records)
        self.instrument = Instrument(records.folder, records.practice)
        self.calibrations = CalibrationHistory(records.folder)

    @property
    def tray(self) -> Tray:
        return Tray(self.login.records.session)
