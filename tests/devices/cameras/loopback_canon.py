"""The product's Canon camera, on the simulated body's port."""

import os
import threading
import time

from devices.cameras.canon import CanonCamera

_DESCRIPTOR_ZERO = threading.RLock()


class LoopbackCanon(CanonCamera):
    """libgphoto2's PTP/IP transport closes file descriptor 0 whenever it disconnects.

    Whatever opened next would get that number, and be closed the next time. So it is filled again.
    """

    def __init__(self, profile, port, **waits):
        super().__init__(profile)
        self._port = port
        vars(self).update(waits)

    def _detect(self, ports, models):
        return [("PTP/IP Camera", self._port)]

    def connect(self):
        with _DESCRIPTOR_ZERO:
            return super().connect()

    def close(self):
        with _DESCRIPTOR_ZERO:
            connected, photos = self._body is not None, super().close()
            for _ in range(1000 * connected):  # another thread may have it for a moment
                if (descriptor := os.open(os.devnull, os.O_RDONLY)) == 0:
                    os.set_inheritable(0, True)
                    break
                os.close(descriptor)
                time.sleep(0.001)
            return photos
