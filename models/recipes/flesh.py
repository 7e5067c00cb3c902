"""Mix the chart's patches to match the spectra of flesh: `python -m models.recipes.flesh DATASETS`."""

import json
import re
from pathlib import Path
from typing import Any

import colour
import numpy as np

from models.recipes.options import recipe_parser
from models.recipes.saved_files import plain, read_table
from resources import FOLDER
from resources.colour import D50, D65, Floats, delta_e_ab, to_lab
from resources.language import UserError, text

NM = np.arange(400, 701, 5.0)  # a spectrum is a row of these bands
# How a station's sensitivity departs from the eye's is not known, and is taken to be a smooth curve.
_SMOOTH_NM = 20  # from 10 to 25 gives the same agreement between stations
_CHART_MISS = 0.005  # of white: what such a departure leaves on a patch after a matrix
# Simulated stations agree a little better with less of what follows, but real charts are predicted worse.
_PATCH_NOISE = 0.02  # of its own level: one chart differs from another, and is not lit quite evenly
_DARK_NOISE = 0.0009  # of white
_STYLE, _STYLE_REACH_AB = 0.03, 40  # a picture style bends like colours alike, whatever their spectra
_SKIN_TONES, _ARCHIVE = 3, "skin_issa_percent.csv"
_MOUTH_PARTS = ("tongue", "lip")
_WAVELENGTH = re.compile(r"([2-9]\d\d(?:\.\d*)?) ?(?:nm)?")
_BRIGHTEST_AT_LEAST = 0.02  # of white: below it, shares were taken for per cent


def bands(spectrum: Any) -> Floats:
    """One of colour-science's spectra, or several, each then a column."""
    columns = np.atleast_2d(spectrum.values.T)
    return np.transpose([np.interp(NM, spectrum.wavelengths, each) for each in columns]).squeeze()


def chart_spectra() -> Floats:
    """Averaged over 30 charts made before 2014."""
    return np.array([bands(patch) for patch in colour.SDS_COLOURCHECKERS["BabelColor Average"].values()])


def observer() -> Floats:
    return bands(colour.MSDS_CMFS["CIE 1931 2 Degree Standard Observer"])


def true_linear(reflectance: Floats, daylight: str = "D50") -> Floats:
    """Linear sRGB, for an eye that has adapted to this daylight."""
    weights = bands(colour.SDS_ILLUMINANTS[daylight])[:, None] * observer()
    return reflectance @ (weights / weights.sum(0)) @ np.linalg.inv({"D50": D50, "D65": D65}[daylight]).T


def mouth_spectra(folder: Path, name: str = "tongue_lip.csv") -> dict[str, Floats]:
    """By part and person, such as `lip_S2`."""
    headings, rows = read_table(folder / name, lambda cell: plain(cell).startswith(("nm", *_MOUTH_PARTS)))
    names = [plain(heading) for heading in headings]
    parts = {it: number for number, it in enumerate(names) if it.startswith(_MOUTH_PARTS)}
    if "nm" not in names or not all(any(it.startswith(part) for it in parts) for part in _MOUTH_PARTS):
        raise UserError(text("It needs a column nm, and columns whose names begin with tongue and lip."))
    if len(parts) < sum(it.startswith(_MOUTH_PARTS) for it in names):
        raise UserError(text("Two of its columns have the same name."))
    table = _numbers(rows, [names.index("nm"), *parts.values()], len(names)).T
    return dict(zip((headings[it] for it in parts.values()), _in_bands(table[0], table[1:], 1), strict=True))


def skin_tones(folder: Path, name: str = _ARCHIVE) -> Floats:
    """The means of the darkest, the middle and the lightest third of the archive."""
    headings, rows = read_table(folder / name, lambda cell: bool(_WAVELENGTH.fullmatch(plain(cell))))
    nm = {
        number: float(it[1])
        for number, cell in enumerate(headings)
        if (it := _WAVELENGTH.fullmatch(plain(cell)))
    }
    if len(rows) < _SKIN_TONES:
        raise UserError(text("It needs a row of wavelengths, and three or more rows below it."))
    percent = np.array(sorted(_numbers(rows, list(nm), len(headings)), key=np.mean))
    thirds = np.array_split(_in_bands(np.array(list(nm.values())), percent, 100), _SKIN_TONES)
    return np.array([third.mean(0) for third in thirds])


def _numbers(rows: dict[int, list[str]], columns: list[int], width: int) -> Floats:
    table = np.empty((len(rows), len(columns)))
    for numbers, (line, cells) in zip(table, rows.items(), strict=True):
        try:
            numbers[:] = [float(cells[column]) for column in columns]
        except ValueError:
            numbers[:] = np.nan
        if any(cells[width:]) or not np.isfinite(numbers).all():
            raise UserError(text("Line {line} must hold one number under each heading.", line=line))
    return table


def _in_bands(nm: Floats, spectra: Floats, white: float) -> Floats:
    """As shares of white. An instrument may list the long waves first."""
    if not (nm.size and nm.min() <= NM[0] and NM[-1] <= nm.max()):
        raise UserError(text("Its wavelengths must reach from 400 to 700 nm."))
    order = np.argsort(nm)
    shares = np.array([np.interp(NM, nm[order], each[order]) for each in spectra]) / white
    within = shares.min() >= 0 and shares.max() <= 1 and (shares.max(1) > _BRIGHTEST_AT_LEAST).all()
    if not (within and np.ptp(shares, axis=1).all()):
        raise UserError(text("It must hold the reflectance of flesh, from 0 to {white}.", white=white))
    return shares


def tongue_shades(tongue: Floats) -> Floats:
    """As measured, with more blood, and under a white coating."""
    return np.array([tongue, 1.1 * tongue**1.4, 0.7 * tongue + 0.15])


def mixtures(mouths: dict[str, Floats], skins: Floats) -> Floats:
    """For each kind of flesh, the amounts of the 24 patches that any camera should see as it sees that flesh.

    This is kriging. A mixture has exactly the flesh's colour, and its amounts add up to one, so neither a
    matrix nor stray light tells the two apart. Within that, it is the best guess in spite of noise.
    """
    tongue, lip = (
        np.mean([spectrum for name, spectrum in mouths.items() if plain(name).startswith(part)], axis=0)
        for part in _MOUTH_PARTS
    )
    flesh, chart = np.vstack([tongue_shades(tongue), lip, skins]), chart_spectra()
    noise = np.diag((_PATCH_NOISE * _level(chart)) ** 2 + _DARK_NOISE**2)
    held, wanted = (np.c_[true_linear(each), np.ones(len(each))] for each in (chart, flesh))
    system = np.block([[_shared_error(chart, chart) + noise, held], [held.T, np.zeros((4, 4))]])
    return np.linalg.solve(system, np.vstack([_shared_error(chart, flesh), wanted.T]))[: len(chart)].T


def _shared_error(chart: Floats, others: Floats) -> Floats:
    """The covariance, over all stations, between the errors of each patch and of each other spectrum."""
    colours, visible = true_linear(chart), np.sqrt(observer().sum(1))
    departure = np.exp(-(((NM[:, None] - NM) / _SMOOTH_NM) ** 2) / 2) * np.outer(visible, visible)
    unmatched = chart - colours @ np.linalg.lstsq(colours, chart)[0]
    departure *= _CHART_MISS**2 / np.diag(unmatched @ departure @ unmatched.T).mean()
    apart = delta_e_ab(to_lab(colours, D50)[:, None], to_lab(true_linear(others), D50))
    style = _STYLE**2 * np.exp(-((apart / _STYLE_REACH_AB) ** 2) / 2)
    return chart @ departure @ others.T + style * np.outer(_level(chart), _level(others))


def _level(reflectance: Floats) -> Floats:
    return np.sqrt((true_linear(reflectance) ** 2).mean(1))


def main() -> None:
    options = recipe_parser(__doc__, FOLDER / "flesh").parse_args()
    write_mixtures(options.datasets / "spectra", _ARCHIVE, options.out / "mixtures.json")


def write_mixtures(folder: Path, skins: str, out: Path) -> None:
    rows = mixtures(mouth_spectra(folder), skin_tones(folder, skins)).round(5).tolist()
    out.write_text("[\n" + ",\n".join(map(json.dumps, rows)) + "\n]\n")


if __name__ == "__main__":
    main()
