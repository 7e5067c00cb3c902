"""A simulated EOS 1200D that the real libgphoto2 can drive, with the faults that users have reported.

Its properties and their choices follow libgphoto2's dump of a real body, and its replies follow the driver's
source and bug reports. No camera was on the desk. The driver waits 2.5 s for a reply here and 20 s over USB,
so tests shorten the body's delays and the station's limits alike.
"""

import struct
import threading
import time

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

DEVICE_INFO, OPEN_SESSION, STORAGE_IDS, OBJECT_HANDLES = 0x1001, 0x1002, 0x1004, 0x1007
CLOSE_SESSION, DESCRIBE_PROPERTY, PARTIAL_OBJECT = 0x1003, 0x1014, 0x101B
EOS_STORAGE_IDS, SET_PROPERTY, POLL, TRANSFER_DONE, HOST_CAPACITY = 0x9101, 0x9110, 0x9116, 0x9117, 0x911A
PRESS, RELEASE, LIVE_FRAME = 0x9128, 0x9129, 0x9153
ONLY_NEED_OK = (CLOSE_SESSION, 0x1005, 0x9114, 0x9115, 0x911B, 0x911C, 0x911D, 0x9127, 0x9154, 0x9160)
VALUE_CHANGED, CHOICES_CHANGED, FILE_READY, DISPLAY_CHANGED = 0xC189, 0xC18A, 0xC186, 0xC1A5
JPEG_FORMAT, RAW_FORMAT = 0x3801, 0xB103
HALF, FULL = 1, 2
STAGES = {1: {HALF}, 2: {FULL}, 3: {HALF, FULL}}  # of the button, by the number that a press or release sends

APERTURE, SHUTTER, ISO, DIAL, DRIVE, FOCUS = 0xD101, 0xD102, 0xD103, 0xD105, 0xD106, 0xD108
WHITE, SHIFT_AMBER, SHIFT_GREEN, BRACKET_AMBER, BRACKET_GREEN = 0xD109, 0xD10B, 0xD10C, 0xD10D, 0xD10E
SPACE, STYLE, BATTERY, POWER_OFF, OPTIMIZER = 0xD10F, 0xD110, 0xD111, 0xD114, 0xD1C1
SHOTS_LEFT, DESTINATION, FORMAT, LIVE_OUTPUT, LIVE_MODE = 0xD11B, 0xD11C, 0xD120, 0xD1B0, 0xD1B1
EXPOSURE_BRACKET, DISPLAY_VERSION, STANDARD_BATTERY = 0xD1D9, 0xD199, 0x5001
AV, MANUAL, TO_CARD, TO_HOST, ONE_SHOT, MANUAL_FOCUS, OPTIMIZER_OFF = 2, 3, 2, 4, 0, 3, 3
# The dump has these five values for the standard property. How they pair with Canon's levels is a guess.
PERCENT = {2: 100, 0: 0, 4: 75, 5: 0, 1: 50}
APERTURES = {0x28: 4, 0x30: 5.6, 0x38: 8}
SHUTTERS = {0x68: "1/60", 0x70: "1/125", 0x75: "1/200"}
ISOS = {0x48: 100, 0x50: 200, 0x58: 400}
LARGE_FINE, MEDIUM_FINE = words(1, 16, 1, 0, 3), words(1, 16, 1, 1, 3)
CHOICES = {  # the dial has none: it cannot be turned from the computer
    APERTURE: APERTURES,
    SHUTTER: SHUTTERS,
    ISO: ISOS,
    DRIVE: (0, 1, 0x10, 0x11, 7),
    FOCUS: (ONE_SHOT, 2, 1),
    WHITE: (0, 1, 8, 2, 3, 4, 5, 6),
    **dict.fromkeys((SHIFT_AMBER, SHIFT_GREEN), range(-9, 10)),
    **dict.fromkeys((BRACKET_AMBER, BRACKET_GREEN, OPTIMIZER), range(4)),
    EXPOSURE_BRACKET: (0, 3, 5, 8, 0xB, 0xD, 0x10),
    SPACE: (1, 2),
    STYLE: (0x87, *range(0x81, 0x87), 0x21, 0x22, 0x23),
    DESTINATION: (TO_CARD, TO_HOST, 6),
    FORMAT: (LARGE_FINE, MEDIUM_FINE),
    LIVE_OUTPUT: range(1, 8),
    LIVE_MODE: (1, 0),
}
AFTER_A_DAY_OUT = {
    **{APERTURE: 0x38, SHUTTER: 0x68, ISO: 0x58, DIAL: MANUAL, DRIVE: 1, FOCUS: ONE_SHOT},
    **{WHITE: 0, SHIFT_AMBER: 3, SHIFT_GREEN: -2, BRACKET_AMBER: 0, BRACKET_GREEN: 0, EXPOSURE_BRACKET: 8},
    **{SPACE: 2, STYLE: 0x87, OPTIMIZER: 0, BATTERY: 2, POWER_OFF: 30, SHOTS_LEFT: 540},
    **{DESTINATION: TO_CARD, FORMAT: MEDIUM_FINE, LIVE_OUTPUT: 0, LIVE_MODE: 1},
}


class Eos1200D:
    """Each photo carries `sitter`, whoever was in front of the lens as the shutter fired, as its mark."""

    def __init__(self):
        self.values = dict(AFTER_A_DAY_OUT)
        self.maker, self.model = "Canon Inc.", "Canon EOS 1200D"
        self.picture = self.live_picture = plain_jpeg()
        self.sitter = ""
        self.live_view_enabled = True
        self.files_per_shot = [JPEG_FORMAT]
        self.ignores = set()  # properties that it says OK to and leaves as they were
        self.busy_presses = 0
        self.focus_failures = 0  # the full press hunts for `hunt_s`, and is then refused as busy
        self.hunt_s = 0.1  # up to 10 on a real body
        self.focus_found = threading.Event()  # until it is set, a press with autofocus waits, and then fires
        self.focus_found.set()
        self.reports_focus = False  # as later bodies do, after the half press
        self.busy_releases = 0
        self.late_shots = 0  # their files come only in the next session
        self.pull_cable_at = None  # an operation
        self.hang_at = None
        self.resume = threading.Event()
        self.pressed = set()
        self.sessions = self.full_presses = self.shots = self.shots_with_mirror_up = 0
        self.memory = {}  # the files not yet fetched, by handle
        self._focusing = False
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
            if code == DESTINATION:  # until the computer says how much room it has
                self.change(SHOTS_LEFT, 0 if value == TO_HOST else 540)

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
            optimizer=values[OPTIMIZER],
            shift=(values[SHIFT_AMBER], values[SHIFT_GREEN]),
            bracket=1 if values[BRACKET_AMBER] else 2 if values[BRACKET_GREEN] else 0,
        )

    def _answer(self, operation, parameters, data):
        if operation == self.hang_at:
            self.hang_at = None
            self.resume.wait(60)
        if operation == self.pull_cable_at:
            self.pull_cable_at = None
            self.cable.unplug()
            return GENERAL_ERROR
        if operation == PRESS and FULL in STAGES[parameters[0]]:
            self.full_presses += 1
            if self._focusing:
                self.focus_found.wait(60)
        with self._lock:
            if operation in self._OPERATIONS:
                return self._OPERATIONS[operation](self, parameters, data)
        return OK if operation in ONLY_NEED_OK else NOT_SUPPORTED

    def _device_info(self, *_):
        lists = [*self._OPERATIONS, *ONLY_NEED_OK], [], [STANDARD_BATTERY], [JPEG_FORMAT], [JPEG_FORMAT]
        names = b"".join(map(string, (self.maker, self.model, "3-1.0.0", "0" * 32)))
        return struct.pack("<HIH", 100, 0xB, 100) + b"\0" + bytes(2) + b"".join(map(array, lists)) + names

    def _describe_property(self, parameters, _):
        if parameters[0] != STANDARD_BATTERY:
            return NOT_SUPPORTED
        now = PERCENT[self.values[BATTERY]]  # a read-only byte, with an enumeration
        return struct.pack("<HH4BH5B", STANDARD_BATTERY, 2, 0, 100, now, 2, 5, *PERCENT.values())

    def _open_session(self, *_):
        self.sessions += 1
        self._events.clear()
        self.pressed.clear()
        self._focusing = False
        if self.reports_focus:
            self._report(VALUE_CHANGED, words(DISPLAY_VERSION, 7))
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
            signed = code in (SHIFT_AMBER, SHIFT_GREEN)
            self.change(
                code, data[8:] if code == FORMAT else struct.unpack_from("<h" if signed else "<I", data, 8)[0]
            )
        return OK

    def _host_capacity(self, *_):
        self.change(SHOTS_LEFT, 99_999)
        return OK

    def _poll(self, *_):
        events, self._events = self._events, []
        return b"".join(events) + words(8, 0)

    def _press(self, parameters, _):
        stages, without_autofocus = STAGES[parameters[0]], parameters[1]
        if stages & self.pressed:
            return BUSY
        self.pressed |= stages
        if FULL not in stages:
            self._start_focusing(not without_autofocus and self.values[FOCUS] != MANUAL_FOCUS)
        elif self.busy_presses or not self.values[SHOTS_LEFT]:
            self.busy_presses -= bool(self.busy_presses)
            return BUSY
        elif self.focus_failures:
            self.focus_failures -= 1
            time.sleep(self.hunt_s)
            return BUSY
        else:
            self.fire()
        return OK

    def _start_focusing(self, autofocus):
        self._focusing = autofocus
        self.change(SHOTS_LEFT, self.values[SHOTS_LEFT])
        if autofocus and self.reports_focus and self.focus_found.is_set():
            outcome = b"\2\0" if self.focus_failures else b"\1\1"
            self.focus_failures -= bool(self.focus_failures)
            self._report(DISPLAY_CHANGED, words(14, 0x100) + bytes(4) + outcome)

    def _release(self, parameters, _):
        if self.busy_releases:
            self.busy_releases -= 1
            return BUSY
        self.pressed -= STAGES[parameters[0]]
        self._focusing &= HALF in self.pressed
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
        DESCRIBE_PROPERTY: _describe_property,
        HOST_CAPACITY: _host_capacity,
        SET_PROPERTY: _set_property,
        POLL: _poll,
        PRESS: _press,
        RELEASE: _release,
        PARTIAL_OBJECT: _partial_object,
        TRANSFER_DONE: _transfer_done,
        LIVE_FRAME: _live_frame,
    }


def _packed(value):
    return value if isinstance(value, bytes) else words(value % 2**32)
