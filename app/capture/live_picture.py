"""A camera's live frame, as the checks and the screen need it."""

import numpy as np

from app.station.instrument import Instrument
from devices.cameras.link import Frame
from devices.photo import decode_photo
from models.subject import Pixels
from resources.language import UserError


def live_picture(frame: Frame, instrument: Instrument) -> Pixels | None:
    """Upright. None for a torn frame, which a whole one follows."""
    try:
        rgb = decode_photo(frame.jpeg, "live view").rgb
    except UserError:
        return None
    return np.ascontiguousarray(np.rot90(rgb, instrument.choices.quarter_turns))
