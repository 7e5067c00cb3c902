"""Who is logged in at this station."""

import threading

from app.records.records import Records


class CurrentLogin:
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
