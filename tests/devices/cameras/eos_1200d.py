"""A simulated EOS 1200D that the real libgphoto2 can drive, with the faults that users have reported.

It is written from the driver's source and its dump of a real body, not from a camera on the desk.
"""

import struct
import threading

from tests.devices.cameras.pictures import plain_jpeg, with_exif
from tests.devices.cameras.ptp_ip import (
    BUSY,
    GENERAL_ERROR,
    NOT_SUPPORTED,
    OK,
    Responder,
    array,
    string,
    words,
)

DEVICE_INFO, OPEN_SESSION, STORAGE_IDS, OBJECT_HANDLES, PARTIAL_OBJECT = (
    0x1001,
    0x1002,
    0x1004,
    0x1007,
    0x101B,
)
EOS_STORAGE_IDS, SET_PROPERTY, POLL, TRANSFER_DONE = 0x9101, 0x9110, 0x9116, 0x9117
PRESS, RELEASE, LIVE_FRAME = 0x9128, 0x9129, 0x9153
ONLY_NEED_OK = (0x1003, 0x1005, 0x9114, 0x9115, 0x911A, 0x911D, 0x9154, 0x9160)
VALUE_CHANGED, CHOICES_CHANGED, FILE_READY = 0xC189, 0xC18A, 0xC186
JPEG_FORMAT, RAW_FORMAT = 0x3801, 0xB103

APERTURE, SHUTTER, ISO, DIAL, DRIVE, FOCUS = 0xD101, 0xD102, 0xD103, 0xD105, 0xD106, 0xD108
WHITE, SPACE, STYLE, BATTERY, POWER_OFF = 0xD109, 0xD10F, 0xD110, 0xD111, 0xD114
SHOTS_LEFT, DESTINATION, FORMAT, LIVE_OUTPUT, LIVE_MODE = 0xD11B, 0xD11C, 0xD120, 0xD1B0, 0xD1B1
AV, MANUAL, TO_CARD, TO_HOST = 2, 3, 2, 4
APERTURES = {0x28: 4, 0x30: 5.6, 0x38: 8}
SHUTTERS = {0x68: "1/60", 0x70: "1/125", 0x75: "1/200"}
ISOS = {0x48: 100, 0x50: 200, 0x58: 400}
LARGE_FINE, MEDIUM_FINE = words(1, 16, 1, 0, 3), words(1, 16, 1, 1, 3)
CHOICES = {
    APERTURE: APERTURES,
    SHUTTER: SHUTTERS,
    ISO: ISOS,
    DIAL: (AV, MANUAL),
    DRIVE: (0, 1),
    FOCUS: (0, 3),
    WHITE: (0, 1, 3),
    SPACE: (1, 2),
    STYLE: (0x81, 0x84, 0x85, 0x87),
    DESTINATION: (TO_CARD, TO_HOST),
    FORMAT: (LARGE_FINE, MEDIUM_FINE),
    LIVE_OUTPUT: (1, 2),
}


class Eos1200D:
    """Each photo carries `sitter`, whoever was in front of the lens as the shutter fired, as its mark."""

    def __init__(self):
        self.values = {  # as someone left it after a day out
            **{
                APERTURE: 0x38,
                SHUTTER: 0x68,
                ISO: 0x58,
                DIAL: MANUAL,
                DRIVE: 1,
                FOCUS: 3,
                WHITE: 0,
                SPACE: 2,
            },
            **{STYLE: 0x87, BATTERY: 2, POWER_OFF: 30, SHOTS_LEFT: 999, DESTINATION: TO_CARD},
            **{FORMAT: MEDIUM_FINE, LIVE_OUTPUT: 0, LIVE_MODE: 0},
        }
        self.picture = self.live_picture = plain_jpeg()
        self.sitter = ""
        self.live_view_enabled = True
        self.files_per_shot = [JPEG_FORMAT]
        self.ignores = set()  # properties that it says OK to and leaves as they were
        self.busy_presses = 0
        self.focus_failures = 0
        self.late_shots = 0  # their files come only in the next session
        self.pull_cable_at = None  # an operation
        self.hang_at = None
        self.resume = threading.Event()
        self.pressed = set()
        self.sessions = self.shots = self.shots_with_mirror_up = 0
        self.memory = {}  # the files not yet fetched, by handle
        self._handle = 0x9000_0000
        self._events = []
        self._lock = threading.RLock()
        self.cable = Responder(self._answer)

    @property
    def mirror_up(self):
        return bool(self.values[LIVE_OUTPUT] & 2)

    def change(self, code, value):
        with self._lock:
            self.values[code] = value
            self._report(VALUE_CHANGED, words(code) + _packed(value))
            if code == DIAL:
                self._offer(SHUTTER)

    def fire(self):
        """The shutter, whether the station or a finger on the body asked for it."""
        with self._lock:
            self.shots += 1
            self.shots_with_mirror_up += self.mirror_up
            for kind in self.files_per_shot:
                self._handle += 1
                self.memory[self._handle] = (kind, self._jpeg() if kind == JPEG_FORMAT else b"II*\0" * 500)
                if not self.late_shots:
                    self._announce(self._handle)
            self.late_shots -= bool(self.late_shots)

    def _jpeg(self):
        values = self.values
        return with_exif(
            self.picture,
            mark=self.sitter,
            program=1 if values[DIAL] == MANUAL else 3,
            shutter=SHUTTERS[values[SHUTTER]],
            aperture=APERTURES[values[APERTURE]],
            iso=ISOS[values[ISO]],
            white=values[WHITE],
            style=values[STYLE],
        )

    def _answer(self, operation, parameters, data):
        if operation == self.hang_at:
            self.hang_at = None
            self.resume.wait(60)
        if operation == self.pull_cable_at:
            self.pull_cable_at = None
            self.cable.unplug()
            return GENERAL_ERROR
        with self._lock:
            if operation in self._OPERATIONS:
                return self._OPERATIONS[operation](self, parameters, data)
        return OK if operation in ONLY_NEED_OK else NOT_SUPPORTED

    def _device_info(self, *_):
        lists = array([*self._OPERATIONS, *ONLY_NEED_OK]) + array([]) * 2 + array([JPEG_FORMAT]) * 2
        names = b"".join(map(string, ("Canon Inc.", "Canon EOS 1200D", "3-1.0.1", "0" * 32)))
        return struct.pack("<HIH", 100, 0xB, 200) + b"\0" + bytes(2) + lists + names

    def _open_session(self, *_):
        self.sessions += 1
        self._events.clear()
        self.pressed.clear()
        for code, value in self.values.items():
            self._report(VALUE_CHANGED, words(code) + _packed(value))
        for code in CHOICES:
            self._offer(code)
        for handle in self.memory:
            self._announce(handle)
        return OK

    def _set_property(self, _, data):
        (code,) = struct.unpack_from("<I", data, 4)
        if code == POWER_OFF or (code == SHUTTER and self.values[DIAL] == AV):
            return BUSY
        if code not in self.ignores:
            self.change(code, data[8:] if code == FORMAT else int.from_bytes(data[8:12], "little"))
        return OK

    def _poll(self, *_):
        events, self._events = self._events, []
        return b"".join(events) + words(8, 0)

    def _press(self, parameters, _):
        stage = parameters[0]
        if stage in self.pressed:
            return BUSY
        self.pressed.add(stage)
        if stage == 1:
            self._report(VALUE_CHANGED, words(SHOTS_LEFT, 999))
        elif self.busy_presses:
            self.busy_presses -= 1
            return BUSY
        elif self.focus_failures:
            self.focus_failures -= 1
            return GENERAL_ERROR
        else:
            self.fire()
        return OK

    def _release(self, parameters, _):
        self.pressed.discard(parameters[0])
        return OK

    def _partial_object(self, parameters, _):
        handle, start, size = parameters
        return self.memory[handle][1][start : start + size]

    def _transfer_done(self, parameters, _):
        del self.memory[parameters[0]]
        return OK

    def _live_frame(self, *_):
        return (
            words(8 + len(self.live_picture), 1) + self.live_picture
            if self.mirror_up and self.live_view_enabled
            else GENERAL_ERROR
        )

    def _announce(self, handle):
        kind, data = self.memory[handle]
        name = b"IMG_0001.JPG\0" if kind == JPEG_FORMAT else b"IMG_0001.CR2\0"  # the same each time
        self._report(FILE_READY, words(handle, kind, 0, len(data), 0) + name + bytes(3))

    def _offer(self, code):
        choices = () if code == SHUTTER and self.values[DIAL] == AV else CHOICES[code]
        self._report(CHOICES_CHANGED, words(code, 3, len(choices)) + b"".join(map(_packed, choices)))

    def _report(self, code, body):
        self._events.append(words(8 + len(body), code) + body)

    _OPERATIONS = {  # noqa: RUF012
        DEVICE_INFO: _device_info,
        OPEN_SESSION: _open_session,
        **dict.fromkeys((STORAGE_IDS, OBJECT_HANDLES, EOS_STORAGE_IDS), lambda *_: words(0)),
        SET_PROPERTY: _set_property,
        POLL: _poll,
        PRESS: _press,
        RELEASE: _release,
        PARTIAL_OBJECT: _partial_object,
        TRANSFER_DONE: _transfer_done,
        LIVE_FRAME: _live_frame,
    }


def _packed(value):
    return value if isinstance(value, bytes) else words(value)
