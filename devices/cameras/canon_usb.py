"""Finding a Canon on USB, letting go of it, and telling the nurse why it cannot be reached."""

import ctypes
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import gphoto2 as gp

from devices.cameras.camera import HUNG, UNPLUGGED, CameraError, CameraLost, Remedy
from resources.language import text

UNLISTED = "USB PTP Class Camera"  # the driver's name for any body that is newer than its list
USB_DEVICES = Path("/sys/bus/usb/devices")
_CANON_VENDOR = "04a9"


def likely_canons(found: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Of the driver's (model, port) pairs. A phone or another make's camera is not opened to ask it."""
    listed = [(model, port) for model, port in found if model.startswith("Canon")]
    return listed + [
        (model, port) for model, port in found if model == UNLISTED and _vendor(port) in (_CANON_VENDOR, None)
    ]


def _vendor(port: str) -> str | None:
    """None where the system does not say, as only Linux does."""
    for device in USB_DEVICES.glob("*"):
        with suppress(OSError, ValueError):
            bus, number = (int((device / name).read_text()) for name in ("busnum", "devnum"))
            if port == f"usb:{bus:03},{number:03}":
                return (device / "idVendor").read_text().strip()
    return None


def disconnect(body: gp.Camera) -> None:
    """The binding's own `exit` keeps the interpreter's lock: a hung body would freeze the window for 20 s."""
    ctypes.CDLL(gp._camera.__file__).gp_camera_exit(ctypes.c_void_p(int(body.this)), None)


def explain(code: int) -> CameraLost:
    """The driver's own texts mislead: "Unknown model" means no camera, and "I/O in progress" means busy."""
    if code == gp.GP_ERROR_MODEL_NOT_FOUND:
        return CameraLost(text("No camera is found: plug in its USB cable and switch it on."))
    if code == gp.GP_ERROR_IO_USB_CLAIM and sys.platform == "darwin":  # its ptpcamerad restarts if stopped
        return CameraLost(
            text("macOS holds the camera: shoot with Canon's own software, and choose a watched folder.")
        )
    if code == gp.GP_ERROR_IO_USB_CLAIM:
        return CameraLost(
            text("Another program holds the camera, most likely the desktop's file manager: release it."),
            Remedy(text("Release the camera"), _unmount),
        )
    return CameraLost(HUNG if code in (gp.GP_ERROR_CAMERA_BUSY, gp.GP_ERROR_TIMEOUT) else UNPLUGGED)


def _unmount() -> None:
    """Asks the desktop to let go. Nothing is killed."""
    try:
        subprocess.run(["gio", "mount", "-s", "gphoto2"], check=True, capture_output=True, timeout=10)
    except (OSError, subprocess.SubprocessError):
        raise CameraError(
            text("The camera was not released: eject it in the file manager, and close other photo programs.")
        ) from None
