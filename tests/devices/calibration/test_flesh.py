from itertools import combinations

import msgspec
import numpy as np
import pytest

from devices.calibration import Calibration
from devices.calibration.calibrate import calibrate
from devices.calibration.flesh import shipped_mixtures
from devices.cameras.practice import draw_chart
from devices.photo import read_photo
from models.recipes import flesh
from resources import FOLDER
from resources.colour import D65, delta_e_ab, picture_lab, to_lab
from tests.devices.calibration import lights
from tests.devices.calibration.spoilt import as_photo
from tests.devices.calibration.stations import CHART_ALONE, SimulatedStation, canons, lamp, sensor, white_led


def test_unlike_stations_agree_on_a_tongue_that_the_mixtures_never_saw(datasets):
    folder, random = datasets / "spectra", np.random.default_rng(0)
    mouths, bodies = flesh.mouth_spectra(folder), canons(folder)
    tongue = mouths.pop("tongue_S1")[None]
    stations = [
        SimulatedStation.of(bodies["EOS_100D"], white_led(5000, 452, 528, 632), random),
        SimulatedStation.of(bodies["EOS_600D"], lamp("FL7"), random),
        SimulatedStation.of(bodies["EOS_R6"], lamp("D65"), random),
        SimulatedStation.of(sensor(lights.SIGMA), lamp("FL8"), random),
    ]

    def errors(mixtures):
        seen = [station.lab(tongue, station.calibration(mixtures)) for station in stations]
        between = np.median([delta_e_ab(*pair) for pair in combinations(seen, 2)])
        return between, delta_e_ab(np.array(seen), to_lab(flesh.true_linear(tongue), D65)).mean()

    plain, steered = errors(CHART_ALONE), errors(flesh.mixtures(mouths, flesh.skin_tones(folder)))
    assert steered[0] <= 1.5 < plain[0]
    assert steered[1] < plain[1]


def test_a_calibration_from_before_steering_reads_a_tongue_as_a_new_one_does():
    """Otherwise follow-up would call the upgrade a change in the patient."""
    station = SimulatedStation.of(sensor(lights.SIGMA), lamp("FL8"), np.random.default_rng(0))
    plain, new = station.calibration(CHART_ALONE), station.calibration()
    stored = msgspec.json.decode(msgspec.json.encode(plain))
    del stored["steered"]
    old = msgspec.json.decode(msgspec.json.encode(stored), type=Calibration)
    rgb = read_photo(FOLDER / "practice" / "tongue.jpg").rgb[400:800:8, 600:1000:8].copy()
    step, left = (
        delta_e_ab(picture_lab(each.correct(rgb)), picture_lab(new.correct(rgb))).mean()
        for each in (plain, old)
    )
    assert step > 1 and left < 0.1


def test_the_recipe_gives_the_shipped_mixtures(datasets):
    made = flesh.mixtures(flesh.mouth_spectra(datasets / "spectra"), flesh.skin_tones(datasets / "spectra"))
    assert shipped_mixtures() == pytest.approx(made, abs=1e-4)


def test_a_camera_that_sees_as_the_eye_does_is_left_alone():
    rgb = read_photo(FOLDER / "practice" / "tongue.jpg").rgb[400:800:8, 600:1000:8].copy()
    corrected = calibrate(as_photo(draw_chart())).calibration.correct(rgb)
    assert delta_e_ab(picture_lab(corrected), picture_lab(rgb)).mean() < 0.5


@pytest.mark.parametrize("name", ["booth.png", "industrial-linear.jpg", "passport.png", "strobe-dark.png"])
def test_steering_moves_a_real_correction_but_not_its_verdict_or_its_greys(datasets, name):
    photo = read_photo(datasets / "charts/usable" / name)
    plain, steered = calibrate(photo, mixtures=CHART_ALONE).calibration, calibrate(photo).calibration
    assert steered.correction != plain.correction
    assert steered.grades_colour == plain.grades_colour
    assert max(patch.after_ab for patch in steered.patches) <= 10
    greys = np.array(
        [[patch.corrected for patch in each.patches[19:23]] for each in (plain, steered)], np.uint8
    )
    assert delta_e_ab(*picture_lab(greys)).max() < 1.5
