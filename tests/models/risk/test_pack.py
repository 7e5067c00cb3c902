import shutil
from contextlib import suppress

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.measurements.versions import current_version
from models.risk.inputs import observed_range
from models.risk.pack import BUNDLED, Pack, SiteSettings, bundled_packs, load_pack, write_pack
from resources.language import UserError, chinese


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(BUNDLED / "fatty_liver", tmp_path / "脂肪肝 pack")


@pytest.mark.parametrize(
    ("file", "damage"),
    [
        ("equations.json", lambda data: data.replace(b"0.4", b"0.5")),
        ("equations.json", None),
        ("manifest.json", lambda data: data.replace(b"75.0", b"95.0")),
        ("manifest.json", lambda data: data[:500]),
        ("manifest.json", lambda data: b"\xff" + data),
        ("manifest.json", lambda data: b"[]"),
    ],
)
def test_a_damaged_pack_is_refused(folder, file, damage):
    if damage:
        (folder / file).write_bytes(damage((folder / file).read_bytes()))
    else:
        (folder / file).unlink()
    with pytest.raises(UserError, match=f"damaged: {file}"):
        load_pack(folder)


def test_a_pack_for_newer_measurements_is_refused_by_name(folder):
    manifest = msgspec.structs.replace(load_pack(folder).manifest, views=("tongue",))
    write_pack(folder, msgspec.structs.replace(manifest, measurements_version=current_version()))
    assert load_pack(folder).manifest.views == ("tongue",)
    with suppress(UserError):  # it is written, and then read back
        write_pack(folder, msgspec.structs.replace(manifest, measurements_version=current_version() + 1))
    with pytest.raises(UserError, match="脂肪肝 pack comes from a newer version"):
        load_pack(folder)


def test_a_pack_of_a_newer_format_is_refused_by_name(folder):
    with pytest.raises(UserError, match="脂肪肝 pack comes from a newer version"):
        load_pack(write_pack(folder, msgspec.structs.replace(load_pack(folder).manifest, format=2)).folder)


def test_a_folder_without_a_pack_is_refused(tmp_path):
    with pytest.raises(UserError, match="no model pack"):
        load_pack(tmp_path)


def test_the_bundled_cards_are_whole_in_both_languages():
    packs = bundled_packs()
    assert {pack.manifest.condition for pack in packs} == {"fatty_liver", "hypertension", "cad"}
    for pack in packs:
        for _, paragraphs in pack.manifest.card.sections():
            assert paragraphs and all(paragraph.english in chinese() for paragraph in paragraphs)


@given(st.floats(0.01, 0.99), st.floats(0.01, 0.99))
def test_a_site_s_prevalence_scales_the_odds_and_moves_the_threshold_alike(prevalence, level):
    manifest = bundled_packs()[0].manifest
    manifest = msgspec.structs.replace(manifest, class_shares=(0.5, 0.5), thresholds={"youden": level})
    pack = Pack(BUNDLED, manifest, SiteSettings((1 - prevalence, prevalence), "youden"))
    no, yes = pack.at_site(np.array([1 - level, level]))
    assert yes / no == pytest.approx(level / (1 - level) * prevalence / (1 - prevalence))
    assert pack.threshold == yes


def test_a_slip_of_the_pen_does_not_widen_a_range():
    assert observed_range([*range(150, 181), 16.5, 1700]) == (150, 180)
