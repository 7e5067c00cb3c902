"""digiCamControl with a Canon, as its source says that it answers. It listens on loopback, on a free port.

Its web server, command line, photo transfer, thumbnail cache and Canon driver are imitated, faults and all.
"""

import json
import threading
from collections import deque
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from devices.cameras import digicam, digicam_files
from tests.devices.cameras.pictures import plain_jpeg, with_exif

_WHITE_BALANCES = {"Auto": 0, "Daylight": 1, "Cloudy": 2, "Manual": 6, "Shade": 8}
_OFFERED = {
    "mode": ["P", "Tv", "Av", "M"],
    "shutterspeed": ["1/60", "1/125", "1/200"],
    "aperture": ["ƒ/4.0", "ƒ/5.6", "ƒ/8.0"],
    "iso": ["Auto", "100", "200", "800"],
    "whitebalance": list(_WHITE_BALANCES),
    "compressionsetting": ["Large Fine JPEG", "RAW + Large Fine JPEG"],
}


class Program:
    def __init__(self, home: Path):
        self.cache = home / "ProgramData" / "Cache"
        self.settings = {"AllowWebserverActions": True, "PublicWebserver": False}
        self.values = {
            "session.folder": str(home / "Pictures"),
            "session.filenametemplate": "DSC_[Counter 4 digit]",
            "session.backup": "True",
            "session.asksavepath": "False",
            "property.devicename": "Canon EOS 1200D",
            "property.photosessionname": "",
            "property.delay": "0",
            "transfer": "Save to PC and camera",
        }
        self.camera = {name: offered[0] for name, offered in _OFFERED.items()}
        self.camera |= {"mode": "M", "iso": "800", "compressionsetting": "RAW + Large Fine JPEG"}
        self.backups, self.card, self.plugins = home / "Backup", [], []
        self.scene, self.who, self.style = plain_jpeg(), "", 0x84
        self.clock = timedelta(days=-900)  # the camera's, against the PC's
        self.plugged, self.live, self.frozen, self.minimised = True, False, False, False
        self.ignored = set()  # settings that the body does not take, though they read back
        self.errors = deque()  # answers to the next captures
        self.holding, self.on_the_way = False, deque()  # a transfer that stalls
        self.sluggish = False  # it notes a file as the last captured only well after writing it
        self.before = lambda verb, name: None
        self.fired = 0
        self._body = dict(self.camera)
        self._last, self._counter, self._frames = "?", 0, 0
        self._shown = self._in_driver = b""

    def switch(self, on):
        """A camera that comes back is a new one to the program, and its memory is empty."""
        self.plugged, self._last, self.live = on, "?", False
        self.on_the_way.clear()

    def press(self):
        """The shutter, whoever fires it."""
        body, self.fired = self._body, self.fired + 1
        photo = with_exif(
            self.scene,
            mark=self.who,
            program=1 if self.camera["mode"] == "M" else 3,
            shutter=body["shutterspeed"],
            aperture=float(body["aperture"][2:]),
            iso=int(body["iso"]),
            white=_WHITE_BALANCES[body["whitebalance"]],
            style=self.style,
            taken=datetime.now() + self.clock,
        )
        if self.values["transfer"] != "Save to PC only":
            self.card.append(photo)
        self.on_the_way.append(photo)
        if not self.holding:
            self.transfer()

    def transfer(self):
        """A file gets its name now, and not when it was taken."""
        while self.on_the_way:
            photo, path = self.on_the_way.popleft(), self._next_path()
            copies = [
                path,
                *(self.cache / size / "1" / f"1{self._counter}.jpg" for size in ("Large", "Small")),
            ]
            for copy in copies + [self.backups / path.name] * (self.values["session.backup"] == "True"):
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(photo)
            self._last = self._last if self.sluggish else path.name

    def _next_path(self):
        self._counter += 1
        name = self.values["session.filenametemplate"].replace("[Counter 4 digit]", f"{self._counter:04}")
        path = Path(self.values["session.folder"], f"{name}.jpg")
        if not path.exists():
            return path
        self.values["session.filenametemplate"] += "[Counter 4 digit]"
        return self._next_path()

    def answer(self, url):
        path, query = urlsplit(url).path, parse_qs(urlsplit(url).query, keep_blank_values=True)
        if path == "/liveview.jpg":
            return self._live_view()
        if path == "/settings.json":
            return json.dumps(self.settings, indent=2).encode()
        if path == "/session.json":
            return json.dumps({"AutoExportPluginConfigs": self.plugins, "Files": []}, indent=2).encode()
        if not self.settings["AllowWebserverActions"]:
            return b"<!DOCTYPE html><html><title>digiCamControl</title></html>"
        verb, name, value = (query[key][0] for key in ("slc", "param1", "param2"))
        self.before(verb, name)
        answer = getattr(self, f"_{verb}")(name, value)
        return (
            ("".join(f"{line}\n" for line in answer) if isinstance(answer, list) else answer) or "OK"
        ).encode()

    def _live_view(self):
        """The last frame stays for ever, and the driver begins with the last that it had."""
        if self.live and self.plugged and not self.frozen:
            self._frames += 1
            self._shown = self._in_driver or self._shown
            self._in_driver = with_exif(self.scene, mark=self.who) + self._frames.to_bytes(4)
        return self._shown

    def _list(self, name, _):
        if name == "cameras":
            return ["012345678901"] * self.plugged
        return _OFFERED.get(name) or [
            f"{key}={it}" for key, it in self.values.items() if key.startswith(name)
        ]

    def _get(self, name, _):
        if name in self.camera and not self.plugged:
            return "Object reference not set to an instance of an object."
        return (self.values | self.camera | {"lastcaptured": self._last}).get(name, "Unknow parameter")

    def _set(self, name, value):
        if name in _OFFERED:
            if value not in _OFFERED[name]:
                return f"Wrong value {value} for property {name}"
            self.camera[name] = value
            if name not in self.ignored:
                self._body[name] = value
        elif name in self.values and name not in self.ignored:  # an unknown one is passed over in silence
            self.values[name] = value
        return None

    def _do(self, name, _):
        if name.startswith("LiveViewWnd_"):
            self.live, self.minimised = name.endswith("Show"), False
        self.minimised |= name == "All_Minimize"

    def _capture(self, name, _):
        self.values["session.filenametemplate"], self._last = name, "-"
        if self.live and "RAW" in self.camera["compressionsetting"]:
            return "RAW+JPG capture in live view not supported"
        if self.errors:
            return self.errors.popleft()
        return self.press() if self.plugged else None


@contextmanager
def running(home: Path, patch):
    """Also shortens the station's waits, and shows it this cache."""
    program = Program(home)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = program.answer(self.path)
            with suppress(ConnectionError):
                self.send_response(200)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, *_):
            pass

    patch.setattr(digicam_files, "thumbnail_cache", lambda: program.cache)
    patch.setattr(digicam.DigiCamControl, "survey_s", 0.05)
    patch.setattr(digicam.DigiCamControl, "busy_s", 0.001)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        program.port = server.server_port
        thread = threading.Thread(target=server.serve_forever, args=(0.02,))
        thread.start()
        try:
            yield program
        finally:
            server.shutdown()
            thread.join()
