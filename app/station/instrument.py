"""This station's camera and profile, as chosen and remembered."""

import sys
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias

import msgspec

from app.records.storage.store import FILES
from devices.calibration import Calibration
from devices.cameras.camera import Camera, CameraLost
from devices.cameras.digicam_files import Incoming
from devices.cameras.folder import WatchedFolder
from devices.cameras.link import TIMING, CameraLink, Timing
from devices.cameras.practice import PracticeCamera, SimulatedFaults
from devices.photo import Photo
from devices.profile import Profile, Setting, read_profiles
from devices.setup import Setup
from resources.files import write_whole
from resources.held_files import patiently
from resources.language import Text, UserError, text

if TYPE_CHECKING:
    from devices.cameras.digicam import DigiCamControl

Source: TypeAlias = Literal["canon", "digicam", "video", "folder"]
# What each system offers. The first is what a new station is shown.
_SOURCES: dict[str, tuple[Source, ...]] = {
    "linux": ("canon", "video", "folder"),
    "win32": ("digicam", "video", "folder"),  # libgphoto2 has no Windows build
    "darwin": ("folder", "video", "canon"),  # the system's own ptpcamerad holds a camera on USB
}
SOURCES = _SOURCES.get(sys.platform, _SOURCES["linux"])
DEFAULT_PROFILE, VIDEO_PROFILE = "DS01-B", "UVC"
_CHOOSE_DEVICE = text("Choose the light box's camera from the list.")
_QUARTER_TURNS = {8: 1, 3: 2, 6: 3}  # anticlockwise, by EXIF orientation


@dataclass(frozen=True)
class Choices:
    version: Literal[1] = 1
    source: Source = "canon" if SOURCES[0] == "canon" else "folder"
    folder: str = ""
    profile: str = DEFAULT_PROFILE
    site_values: dict[Setting, str] = field(default_factory=dict)  # for a profile that publishes none
    auto_shutter: bool = True
    veins: bool = False  # every patient's round ends with the sublingual veins
    quarter_turns: int = 0  # live view has no EXIF, so a body mounted on its side is turned as its photos are
    port: Annotated[int, msgspec.Meta(ge=1, le=65535)] = 5513  # of digiCamControl's web server
    video_device: str = ""  # by the name that `video_devices` gives it


class Instrument:
    """Practice uses the practice camera and no other; a real station never offers it."""

    def __init__(self, data: Path, practice: bool, timing: Timing = TIMING, has_camera: bool = True) -> None:
        self.practice, self.has_camera = practice, has_camera
        self.mishaps = SimulatedFaults()
        self.profile_folder = data / "profiles"
        self._file = data / "camera.json"
        self._watched: tuple[str, WatchedFolder] | None = None
        self._incoming = Incoming(data.absolute() / "incoming")
        self._digicam: tuple[int, DigiCamControl] | None = None
        self.read_profiles()
        self.choices, self._fault = self._load()
        self.link = CameraLink(self._camera, timing)

    @property
    def profile(self) -> Profile:
        chosen = self.profiles.get(self.choices.profile, self.profiles[DEFAULT_PROFILE])
        return chosen.at_site(self.choices.site_values)

    @property
    def suggested_source(self) -> Source:
        """Only suggested, as the station changes digiCamControl's settings once it is chosen."""
        unset = self.choices.source == "folder" and not self._file.exists()
        return SOURCES[0] if unset else self.choices.source

    def profiles_for(self, source: Source) -> list[str]:
        """A video camera has none of the settings that a profile can require."""
        if source == "video" and not self.practice:
            return [name for name, it in self.profiles.items() if not (it.settings or it.site_sets)]
        return [name for name in self.profiles if name != VIDEO_PROFILE]

    def read_profiles(self) -> None:
        self.profiles, self.profile_faults = read_profiles(self.profile_folder)

    def choose(self, choices: Choices) -> None:
        if choices.source == "folder" and not self.practice:
            self._check_folder(Path(choices.folder))
        if choices.source == "video" and not (choices.video_device or self.practice):
            raise UserError(_CHOOSE_DEVICE)
        # A video camera that is opened again needs a new chart.
        same = replace(self.choices, veins=choices.veins, profile=choices.profile) == choices
        self._save(choices)
        self._fault = None
        if not (same and choices.source == "video" and self.link.status.ready):
            self.link.reconnect()

    def objection(self, calibration: Calibration) -> Text | None:
        """Why it cannot hold for the next photo, where that is known before the photo is taken."""
        video = self.choices.source == "video" and not self.practice
        if calibration.lock != ((self.link.status.lock or "") if video else None):
            return text("The camera has been changed, restarted or reset since. Photograph the chart again.")
        # Only a Canon tells its picture style. Its Auto Lighting Optimizer may have been on for that chart.
        if calibration.setup.picture_style and not calibration.steered:
            return text(
                "More of the camera's settings are checked since the upgrade. Photograph the chart again."
            )
        return None

    def collect_leftovers(self) -> None:
        """So that no photo stays readable because its camera was unplugged, or another one chosen."""
        source, watched = self.choices.source, Path(self.choices.folder)
        connected = source == "digicam" and self.link.status.name is not None
        if not (connected or (source == "folder" and watched.is_relative_to(self._incoming.folder))):
            self.link.strays.extend(self._incoming.leftovers())

    def set_auto_shutter(self, on: bool) -> None:
        self._save(replace(self.choices, auto_shutter=on))

    def learn_mounting(self, photo: Photo) -> None:
        turns = _QUARTER_TURNS.get(photo.exif.get("Orientation", 1), 0)
        self._remember(quarter_turns=turns)

    def learn_protocol(self, photo: Photo) -> None:
        """From a good photo, the settings that the profile leaves to the site."""
        self._remember(site_values=self.choices.site_values | self.profile.site_values(Setup.of(photo.exif)))

    def _remember(self, **changes: Any) -> None:
        if (choices := replace(self.choices, **changes)) != self.choices:
            try:
                self._save(choices)
            except UserError:  # no reason to fail a shot: it holds for today, and is learned again tomorrow
                self.choices = choices

    def _check_folder(self, folder: Path) -> None:
        if not folder.is_absolute() or not folder.is_dir():
            raise UserError(text("Choose the folder that the camera's software saves into."))
        if self._file.parent.resolve().is_relative_to(folder.resolve()) or folder.resolve() == Path.home():
            raise UserError(text("Choose a folder for the camera alone: its photos are removed once stored."))

    def _camera(self) -> Camera:
        choices = self.choices
        if self.practice:
            return PracticeCamera(self.mishaps)
        if not self.has_camera:  # so that a physician's desk never takes hold of one that is plugged in
            raise CameraLost(text("This desk has no camera."))
        if self._fault:
            raise CameraLost(self._fault)
        if choices.profile not in self.profiles:
            raise CameraLost(
                text("The profile {name} is missing: choose one under Camera.", name=choices.profile)
            )
        if choices.source == "video":
            from devices.cameras.video import VideoCamera

            self._watched = None
            if not choices.video_device:
                raise CameraLost(_CHOOSE_DEVICE)
            return VideoCamera(choices.video_device, choices.quarter_turns)
        if choices.source == "digicam":
            self._watched = None
            return self._digicam_control(choices.port)
        if choices.source == "canon" and "canon" in SOURCES:
            from devices.cameras.canon import CanonCamera

            self._watched = None
            return CanonCamera(self.profile)
        if not (choices.folder or self._file.exists()):
            raise CameraLost(text("No camera has been chosen yet: choose one under Camera."))
        if not choices.folder:
            raise CameraLost(text("Choose the folder that the camera's software saves into."))
        if self._watched is None or self._watched[0] != choices.folder:
            self._watched = choices.folder, WatchedFolder(Path(choices.folder))
        return self._watched[1]

    def _digicam_control(self, port: int) -> Camera:
        from devices.cameras.digicam import DigiCamControl

        if self._digicam is None or self._digicam[0] != port:
            self._digicam = port, DigiCamControl(self.profile, port, self._incoming)
        self._digicam[1].profile = self.profile
        return self._digicam[1]

    def _load(self) -> tuple[Choices, Text | None]:
        try:
            return msgspec.json.decode(patiently(self._file.read_bytes), type=Choices), None
        except FileNotFoundError:
            return Choices(source="canon" if self._tethers_unasked() else "folder"), None
        except (OSError, ValueError, msgspec.MsgspecError):
            return Choices(), text("The camera's settings cannot be read: choose them again under Camera.")

    def _tethers_unasked(self) -> bool:
        """Release 0.1.0 did on macOS too, and wrote no file until something was changed."""
        used = any(any(self._file.with_name(name).glob("*")) for name in (FILES, "calibrations"))
        return SOURCES[0] == "canon" or (used and "canon" in SOURCES)

    def _save(self, choices: Choices) -> None:
        write_whole(self._file, msgspec.json.format(msgspec.json.encode(choices)))
        self.choices = choices
