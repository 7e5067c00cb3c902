import numpy as np
import pytest

from devices.photo import read_photo
from models.findings.assessor import Assessor
from models.findings.face_population import AGAINST_POPULATION, MIN_FACES, FaceColours
from models.findings.vocabulary import ITEMS
from models.measurements import measure
from models.segmentation.face import FaceSegmenter
from models.subject import Region
from resources import FOLDER
from tests.benchmarks import faces
from tests.benchmarks.painted_faces import recoloured

ASSESSOR = Assessor()


@pytest.fixture(scope="module")
def face():
    return FaceSegmenter().find(read_photo(FOLDER / "practice/face.jpg").rgb)


def people_like(face, count=MIN_FACES):
    own, rng = FaceColours.of(measure(face, None)).by_item, np.random.default_rng(0)
    return [
        FaceColours({name: tuple(lab + rng.normal(0, 1, 3)) for name, lab in own.items()})
        for _ in range(count)
    ]


def assess(face, population, calibrated=True):
    return ASSESSOR.assess(face, None, measure(face, None), calibrated, False, population=population)


@pytest.mark.parametrize("by_lab", [(0, 0, 0), (0, 0, 14), (0, 9, -3), (-12, 0, 0)])
def test_whatever_colour_the_clinics_patients_have_is_usual(face, by_lab):
    tinted = recoloured(face, by_lab)
    findings = assess(tinted, people_like(tinted)).findings
    assert [findings[name].value for name in AGAINST_POPULATION] == ["normal", "light_red"]
    assert not any(finding.remarkable for finding in findings.values())


@pytest.mark.parametrize("shift", faces.SHIFTS)
def test_a_growing_change_is_first_left_open_and_then_named(face, shift):
    name, value, regions, by_lab = faces.SHIFTS[shift]
    changed = (recoloured(face, np.float32(by_lab) * size, regions) for size in np.linspace(0, 1.1, 8))
    values = [assess(each, people_like(face)).findings[name].value for each in changed]
    assert list(dict.fromkeys(values)) == [ITEMS[name].usual, None, value] and values[-1] == value


def test_a_few_ill_patients_do_not_move_the_norm(face):
    yellow = recoloured(face, (0, 0, 13))
    population = people_like(face) + people_like(yellow, 8)
    assert assess(yellow, population).findings["complexion"].value == "yellow"


@pytest.mark.parametrize(
    ("count", "by_lab", "calibrated", "needed"),
    [
        (MIN_FACES, (0, 0, 13), False, "Calibrate the camera"),
        (None, (0, 0, 13), True, "needs its records"),
        (MIN_FACES - 1, (0, 0, 13), True, "49 of the 50"),
        (MIN_FACES, (-12, 0, 13), True, "skin of this tone"),
    ],
)
def test_without_people_to_compare_with_a_colour_is_open_and_shown(face, count, by_lab, calibrated, needed):
    tinted = recoloured(face, by_lab)
    findings = assess(tinted, count and people_like(face, count), calibrated).findings
    for finding in map(findings.get, AGAINST_POPULATION):
        assert finding.value is None and needed in str(finding.reason)
        assert finding.lab and not finding.evidence  # so no refitted grade can stand in for the population


def test_dark_skin_is_left_open_even_among_its_like(face):
    dark = recoloured(face, (-30, 0, 0))
    findings = assess(dark, people_like(dark)).findings
    assert all("dark skin" in str(findings[name].reason) for name in AGAINST_POPULATION)


def test_a_shiny_or_stubbled_region_is_not_named(face):
    for region, by_lab in ((Region.NOSE, (4, 0, 9)), (Region.JAW, (2, -7, -3))):
        findings = assess(recoloured(face, by_lab, (region,)), None).findings
        assert findings[f"{region.name.lower()}_colour"].value is None


def test_a_pack_is_shown_what_it_saw_in_training_where_there_is_no_population(face):
    assert assess(face, people_like(face)).bundled_values == assess(face, None).bundled_values


@pytest.fixture(scope="module")
def people(datasets):
    return faces.london_faces(datasets)


@pytest.mark.parametrize("judge", [None, "white", "east_asian", "west_asian"])
def test_few_healthy_faces_of_any_ancestry_are_called_abnormal(people, judge):
    usual = 0
    for ancestry in {group for group, _, _ in people}:
        judged = [(face, faces.others(people, face, judge)) for group, face, _ in people if group == ancestry]
        counts = faces.healthy(ASSESSOR, judged)
        assert counts["ABNORMAL"] <= 0.1 * counts["faces"], (ancestry, counts)
        usual += counts["usual complexion"]
    assert usual >= len(people) / 3
