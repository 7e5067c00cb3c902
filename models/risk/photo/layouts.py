"""What each of the five methods reads, and the names under which its features are shown."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from models.findings.vocabulary import ITEMS
from models.measurements import describe
from models.measurements.values import SIGN_KEYS
from models.risk.model_input import Photos
from models.risk.pack import Input
from models.risk.photo.baseline import column_names
from models.risk.photo.pictures import REGION_NAMES, view_of
from models.subject import VIEWS, View
from resources.language import Text, text

WORDS = "words"  # in place of a picture's part
_LESS = " - "  # between two measurements, for their difference
FUSION_WIDTH = 64  # of each token that `cmpod` attends over


@dataclass(frozen=True)
class EncoderStream:
    """One picture, or the words, through one pretrained encoder."""

    part: str
    role: str
    pooled: bool = False  # training needs only the mean of its tokens
    at_station: bool = True

    @property
    def name(self) -> str:
        return f"{self.part}_{self.role}"


@dataclass(frozen=True)
class MeasurementGroup:
    """Measurements that share one line of the decision plot."""

    key: str
    name: Text
    view: View
    members: tuple[str, ...]


@dataclass(frozen=True)
class Layout:
    branches: dict[str, tuple[EncoderStream, ...]]  # each is a network of its own, which gives deep features
    measured: tuple[MeasurementGroup, ...] = ()
    answers: tuple[str, ...] = ()  # inputs that the method itself reads, where the cohort has them
    variants: dict[str, Text] = field(default_factory=dict)

    @property
    def streams(self) -> list[EncoderStream]:
        return [stream for streams in self.branches.values() for stream in streams]

    @property
    def parts(self) -> list[str]:
        return list(dict.fromkeys(stream.part for stream in self.streams if stream.part != WORDS))

    @property
    def views(self) -> tuple[View, ...]:
        return tuple(view for view in VIEWS if view in map(view_of, self.parts))

    @property
    def members(self) -> list[str]:
        return [member for group in self.measured for member in group.members]

    @property
    def reads_words(self) -> bool:
        return any(stream.part == WORDS and stream.at_station for stream in self.streams)

    def answer_columns(self, factors: Sequence[Input]) -> list[int]:
        return [number for number, name in enumerate(column_names(factors)) if name in self.answers]


def measured_values(members: Iterable[str], photos: Photos) -> list[float]:
    return [_measured_value(member, photos) for member in members]


def _measured_value(member: str, photos: Photos) -> float:
    if _LESS in member:
        own, reference = measured_values(member.split(_LESS), photos)
        return own - reference
    measurements = photos[view_of(member.partition(".")[0])].measurements
    return measurements[member if member in measurements else _of_whole(member)]


def _of_whole(key: str) -> str:
    """A tongue with no coating, or nothing but coating, has the whole tongue's value for the missing part."""
    view, *_, quantity = key.split(".")
    return f"{view}.{quantity}"


def keys_behind(member: str) -> list[str]:
    """Every measurement that `measured_values` may read for it."""
    return [key for term in member.split(_LESS) for key in (term, _of_whole(term))]


def _each(*keys: str) -> tuple[MeasurementGroup, ...]:
    return tuple(MeasurementGroup(key, describe(key), view_of(key.partition(".")[0]), (key,)) for key in keys)


def _together(key: str, name: Text, quantities: Iterable[str]) -> MeasurementGroup:
    region = key.rpartition(".")[0]
    return MeasurementGroup(key, name, "tongue", tuple(f"{region}.{quantity}" for quantity in quantities))


def region_key(part: str) -> str:
    return part if part == "face" else f"face.{part}"


def _region_colour(part: str) -> MeasurementGroup:
    """A region's is taken against the person's own complexion, which varies far more than any flush."""
    members = (f"face.{axis}" if part == "face" else f"face.{part}.{axis}{_LESS}face.{axis}" for axis in _LAB)
    return MeasurementGroup(region_key(part), REGION_NAMES[part], "face", tuple(members))


_RGB = ("rgb_r", "rgb_g", "rgb_b")
_LAB = ("lab_l", "lab_a", "lab_b")
_FOUR_SPACES = (*_RGB, "hsi_h", "hsi_s", "hsi_i", "ycrcb_y", "ycrcb_cr", "ycrcb_cb", *_LAB)
_GLCM = ("contrast", "dissimilarity", "homogeneity", "energy")
_CON_ASM_ENT_MEAN = ("contrast", "asm", "entropy", "dissimilarity")
_DEEP_ALONE = text("Deep features alone")
_TONGUE_ALONE = text("Tongue alone")

LAYOUTS = {
    "gated-fusion": Layout(
        {view: (EncoderStream(view, "swin"),) for view in VIEWS},
        _each(*(f"{view}.{quantity}" for view in VIEWS for quantity in (*_RGB, *_GLCM))),
        variants={"tongue": _TONGUE_ALONE, "face": text("Face alone"), "deep": _DEEP_ALONE},
    ),
    "tonguenet": Layout(
        {
            "tongue": (
                EncoderStream("tongue", "vit", pooled=True),
                EncoderStream("tongue", "resnet34", pooled=True),
                EncoderStream(WORDS, "bert", pooled=True, at_station=False),
            )
        },
        _each(
            *(f"tongue.{part}.{quantity}" for part in ("body", "coating") for quantity in _LAB),
            "tongue.coating.share",
            "tongue.crack_share",
        ),
        answers=("age",),
        variants={"deep": _DEEP_ALONE, "static": text("Without the deep features")},
    ),
    "selectornet": Layout(
        {"tongue": (EncoderStream("tongue", "resnet34", pooled=True),)},
        (
            _together("tongue.rgb_body.colour", text("Colour of the tongue body"), _FOUR_SPACES),
            _together("tongue.rgb_coating.colour", text("Colour of the tongue coating"), _FOUR_SPACES),
            _together("tongue.rgb_body.texture", text("Texture of the tongue body"), _CON_ASM_ENT_MEAN),
            _together("tongue.rgb_coating.texture", text("Texture of the tongue coating"), _CON_ASM_ENT_MEAN),
            _together(
                "tongue.shape", text("Size and shape of the tongue"), ("area_share", "length_to_width")
            ),
            *_each("tongue.rgb_coating.share", "tongue.coating.share"),
            *(
                _together(f"tongue.{sign}", ITEMS[sign].title, (f"{key}_count", f"{key}_share"))
                for sign, key in SIGN_KEYS.items()
            ),
        ),
        answers=("sex", "age", "height", "weight", "waist", "hip", "whr", "whtr", "bmi"),
        variants={"tongue": _TONGUE_ALONE, "body": text("Body measurements alone"), "deep": _DEEP_ALONE},
    ),
    "cmpod": Layout(
        {"fusion": (EncoderStream("tongue", "vit"), EncoderStream(WORDS, "bert"))},
        variants={"image": _TONGUE_ALONE, "text": text("Description alone")},
    ),
    "face-regions": Layout(
        {part: (EncoderStream(part, "resnet18", pooled=True),) for part in REGION_NAMES},
        tuple(map(_region_colour, REGION_NAMES)),
        variants=REGION_NAMES,
    ),
}
METHOD_OF = {
    "cad": "gated-fusion",
    "gynaecological": "tonguenet",
    "fatty_liver": "selectornet",
    "organ": "cmpod",
    "hypertension": "face-regions",
}
