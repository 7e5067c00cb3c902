"""How far two calibrated stations differ on the measured spectra of tongues, lips and skin."""

import os
from itertools import product
from pathlib import Path

import numpy as np

from models.recipes import flesh
from resources.colour import D65, delta_e_ab, to_lab
from tests.devices.calibration import lights
from tests.devices.calibration.stations import (
    CHART_ALONE,
    SimulatedStation,
    canons,
    lamp,
    nist_skins,
    sensor,
    white_led,
)

# None of these lamps had a say in the method's settings, and nor had the Canons that `main` keeps.
PROTOCOL = [*map(lamp, ("D55", "FL3.6", "FL3.14", "Kinoton 75P"))]
PROTOCOL += [white_led(5000, 452, 528, 632), white_led(6000, 445, 522, 628)]
OTHER = [*map(lamp, ("Phosphor LED YAG", "LED-V1", "FL3.11"))]
PARTS = {"tongue": slice(0, 4), "its shades": slice(4, 12), "lip": slice(12, 15), "skin": slice(15, None)}


class Flesh:
    """Each spectrum is corrected by mixtures that were made without that person's tongue and lip."""

    def __init__(self, folder):
        mouths, tones = flesh.mouth_spectra(folder), flesh.skin_tones(folder)
        people = ["S1", "S2", "S3", "S4"]
        self.mixtures = [
            flesh.mixtures({name: it for name, it in mouths.items() if not name.endswith(person)}, tones)
            for person in people
        ]
        shades = np.array([flesh.tongue_shades(mouths[f"tongue_{person}"]) for person in people])
        lips, skins = [mouths[f"lip_{person}"] for person in people[1:]], nist_skins(folder)
        self.spectra = np.vstack([*shades.swapaxes(0, 1), lips, skins])
        self.person = np.r_[[0, 1, 2, 3] * 3, 1, 2, 3, np.arange(len(skins)) % 4]

    def seen_by(self, station):
        """As taken, by the chart alone, and steered. None if the chart is not good enough to grade colour."""
        plain = station.calibration(CHART_ALONE)
        if not (plain and plain.grades_colour):
            return None
        folds = np.array([station.lab(self.spectra, station.calibration(each)) for each in self.mixtures])
        steered = folds[self.person, np.arange(len(self.person))]
        return station.lab(self.spectra, None), station.lab(self.spectra, plain), steered


def look(subjects, sensors, lamps, rough=False):
    random = np.random.default_rng(len(sensors) + len(lamps) + rough)
    seen = [subjects.seen_by(SimulatedStation.of(*pair, random, rough)) for pair in product(sensors, lamps)]
    print(f"{sum(map(bool, seen))} of {len(seen)} stations are calibrated")
    return np.array([each for each in seen if each])


def report(name, errors):
    """`errors` runs case x method x spectrum."""
    print(f"{name}: median (95th percentile) ΔE*ab as taken, by the chart alone, and steered")
    for part, rows in PARTS.items():
        medians, worst = np.percentile(errors[..., rows], (50, 95), axis=(0, 2))
        print(f"  {part}:", *(f"{one:.2f} ({other:.1f})" for one, other in zip(medians, worst, strict=True)))


def between(seen):
    one, other = np.triu_indices(len(seen), 1)
    return delta_e_ab(seen[one], seen[other])


def main():
    folder = Path(os.environ["WANGZHEN_DATASETS"]) / "spectra"
    subjects = Flesh(folder)
    bodies = [each for place, each in enumerate(canons(folder).values()) if place % 3]
    protocol = look(subjects, bodies, PROTOCOL)
    report("Canons, lamps within the protocol", between(protocol))
    for daylight in ("D50", "D65"):
        true = to_lab(flesh.true_linear(subjects.spectra, daylight), D65)
        report(f"The same, from the true colour under {daylight}", delta_e_ab(protocol, true))
    report("Canons, any lamp", between(np.vstack([protocol, look(subjects, bodies, OTHER)])))
    report("Canons, rough", between(look(subjects, bodies, PROTOCOL, rough=True)))
    foveon = look(subjects, [sensor(lights.SIGMA)], PROTOCOL)
    report("A Canon and a Foveon", np.vstack(delta_e_ab(protocol[:, None], foveon)))


if __name__ == "__main__":
    main()
