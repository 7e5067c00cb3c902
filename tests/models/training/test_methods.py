"""One contract over the five methods, on drawn patients and tiny encoders."""

import subprocess
import sys
from dataclasses import replace
from functools import lru_cache

import msgspec
import numpy as np
import pytest

from app.packs.training import train_pack
from app.report.validation import read_validation
from models.measurements import versions
from models.risk.assessor import RiskAssessor
from models.risk.pack import Pack, SiteSettings, load_pack
from models.risk.photo.layouts import LAYOUTS
from models.risk.photo.model import PhotoModel, load_model
from models.risk.result import ORGANS
from models.subject import SIDE, VIEWS, Region
from models.training.evaluation.cross_validation import Split
from models.training.evaluation.external import evaluate_pack
from models.training.job import Job
from resources.language import Language, UserError
from tests.models.training import made_up
from tests.models.training.made_up import case, cohort, observation
from tests.released import later_version

pytest.importorskip("timm")
each_method = pytest.mark.parametrize("method", LAYOUTS)


@pytest.fixture(scope="module")
def encoders(tmp_path_factory):
    return made_up.save_tiny_encoders(tmp_path_factory.mktemp("encoders"))


@pytest.fixture(scope="module")
def cache():
    return made_up.MemoryCache()


@pytest.fixture(scope="module")
def trained(tmp_path_factory, encoders, cache):
    @lru_cache
    def train(method):
        job = Job("mark", tmp_path_factory.mktemp("packs") / method, method, "quick", encoders=encoders)
        return load_pack(train_pack(cohort(), job, cache, Language("en"), lambda progress: None).folder)

    return train


def risk_of(pack, someone, photos=None):
    photos = photos or someone.observe(pack.manifest.views)
    return RiskAssessor([pack]).assess(someone.intake, photos)[pack.manifest.condition]


@each_method
def test_it_learns_the_mark_and_reports_its_variants(trained, method):
    pack = trained(method)
    evaluation = read_validation(pack.folder)
    assert pack.manifest.validation.usable
    assert evaluation.auc.value > 0.95 > evaluation.baseline_auc.high
    assert set(LAYOUTS[method].variants.values()) <= {variant.name for variant in evaluation.variants}
    assert len(evaluation.perturbations) == 5
    assert evaluation.importance and evaluation.tsne
    assert evaluation.explained == max(len(swarm.amounts) for swarm in evaluation.swarms) == 44
    assert (pack.folder / "validation.pdf").read_bytes().startswith(b"%PDF")


@each_method
def test_the_station_scores_new_patients_and_explains_them_by_their_photos(trained, method):
    pack = replace(trained(method), site=SiteSettings((0.8, 0.2), "youden"))
    clear, marked = risk_of(pack, case(100)), risk_of(pack, case(101))
    assert clear.probability < 0.2 < marked.probability
    for risk in (clear, marked):
        parts = risk.explanation.contributions
        assert risk.explanation.base + sum(part.amount for part in parts) == pytest.approx(risk.probability)
        assert parts[0].feature.startswith(("tongue", "face", "phrase"))
    assert risk_of(pack, case(101)) == marked
    if method != "cmpod":  # whose reference has no photo or words, and is no average
        assert marked.explanation.base == pytest.approx(0.2, abs=0.1)  # the site's share; the cohort's is 0.5


@each_method
def test_a_result_does_not_depend_on_who_else_is_in_the_batch(trained, method):
    someone, pack = case(101), trained(method)
    model_input = load_model(pack).prepare(someone.intake, someone.observe(pack.manifest.views))
    together = model_input.predict(np.vstack([model_input.background, model_input.row]))
    assert together[-1] == pytest.approx(model_input.predict(model_input.row[None])[0], abs=1e-5)


@each_method
def test_it_abstains_on_a_photo_unlike_those_it_learned_from(trained, method):
    pack = trained(method)
    blue = {view: observation(view, 100, False, tint=(-60, 0, 60)) for view in pack.manifest.views}
    risk = risk_of(pack, case(100), blue)
    assert risk.status == "abstained" and "unlike" in str(risk.reason)


@each_method
def test_another_cohort_is_evaluated_on_those_whom_the_station_would_score(trained, method):
    pack, reasons = trained(method), []
    others = [*(case(number) for number in range(100, 114)), case(115, age_years=95)]
    evaluation = evaluate_pack(
        pack, read_validation(pack.folder), others, lambda done: None, lambda _, why: reasons.append(str(why))
    )
    assert evaluation.auc.value > 0.95 and evaluation.patients == 15 - len(reasons)
    assert "Age (95 years) is outside" in reasons[-1]
    assert len(evaluation.variants) == 3 + len(LAYOUTS[method].variants)
    assert evaluation.agreements


def prepared(method, encoders, cache, cases, **options):
    from models.training.data.examples import read_examples
    from models.training.data.study import plan
    from models.training.fitting.learner import Learner
    from models.training.job import ProgressTracker

    job = Job("mark", None, method, encoders=encoders, **options)
    tracker = ProgressTracker(job.budget, lambda progress: None)
    examples = read_examples(plan(cases, job, print), cache, tracker, print)
    learner = Learner(examples, job, cache, tracker)
    return examples, lambda *without: learner.fit(Split(without, np.isin(examples.folds, without)))


@each_method
def test_the_station_gives_the_scores_that_training_saw(trained, encoders, cache, method):
    """The whole way from the photo, though training keeps tokens in half precision."""
    pack = trained(method)
    scores = prepared(method, encoders, cache, cohort(), budget="quick")[1]().scores(None)
    model = load_model(pack)
    for number in (0, 1):
        extracted = model.extract(case(number).intake, case(number).observe(pack.manifest.views))
        assert model.scores(extracted) == pytest.approx(scores[number], abs=0.05)


@each_method
def test_a_held_out_patients_outcome_and_photo_do_not_touch_the_fit(encoders, cache, method):
    examples, fit = prepared(method, encoders, cache, cohort(), budget="quick")
    held_out = examples.folds == 0
    flipped = [case(n, "no" if n % 2 else "yes", age_years=80) if held_out[n] else case(n) for n in range(44)]
    other = prepared(method, encoders, cache, flipped, budget="quick")[1]
    ours, theirs = (each(0).scores(None)[~held_out] for each in (fit, other))
    assert ours == pytest.approx(theirs, abs=1e-6)


@each_method
def test_the_full_budget_changes_the_encoders(encoders, cache, method):
    import torch

    frozen, tuned = (
        prepared(method, encoders, cache, cohort(), budget=budget, epochs=2)[1](0, 1, 2)
        for budget in ("quick", "full")
    )
    for branch in tuned.branches.values():
        assert len(branch.losses) == 2 and np.isfinite(branch.losses).all()
    assert any(
        not torch.equal(branch.mean_tokens, frozen.branches[name].mean_tokens)
        for name, branch in tuned.branches.items()
    )


def test_gate_weights_are_shown(trained):
    ((title, bars),) = [
        (each.title, each.bars) for each in risk_of(trained("gated-fusion"), case(101)).weights
    ]
    assert {str(name) for name, _ in bars} == {"Tongue", "Face"} and "gate" in str(title)
    assert sum(share for _, share in bars) == pytest.approx(1)


def test_cmpod_names_phrases_and_zones_and_needs_chinese(trained):
    pack = trained("cmpod")
    risk = risk_of(pack, case(101, description="舌红，苔黄厚，肝胆湿热"))
    names = {str(part.name) for part in risk.explanation.contributions}
    assert {"“舌红”", "“苔黄厚”", "Tongue zone: tip"} <= names and len(names) == 9
    assert risk.probability == risk_of(pack, case(101)).probability
    assert [len(each.bars) for each in risk.weights] == [2, 5] and risk.heat_maps[0].view == "tongue"
    assert "Chinese" in str(risk_of(pack, case(101, description="red tongue")).reason)


def test_grad_cam_lies_on_the_flushed_cheeks(trained):
    risk = risk_of(trained("face-regions"), case(101))
    heat = np.array(risk.heat_maps[0].grid)
    step = SIDE // len(heat)
    labels = observation("face", 101, True).subject.labels[step // 2 :: step, step // 2 :: step]
    assert risk.explanation.contributions[0].feature == "face.cheek"
    assert max(range(1, 7), key=lambda region: heat[labels == region].mean()) == Region.CHEEK


def test_four_organs_need_both_the_tongue_and_the_description(tmp_path, encoders, cache):
    def of_organ(number):
        worded = number // 2 % 2
        return case(number, list(ORGANS)[number % 4], sex=None, description="有齿痕" if worded else "舌淡")

    job = Job("organ", tmp_path / "organ", budget="quick", encoders=encoders)
    pack = train_pack([of_organ(n) for n in range(80)], job, cache, Language("zh"), lambda progress: None)
    aucs = {str(variant.name): variant.auc.value for variant in read_validation(pack.folder).variants}
    assert aucs["This model"] > 0.95 > max(aucs["Tongue alone"], aucs["Description alone"])
    probabilities = risk_of(Pack(pack.folder, pack.manifest), of_organ(103)).probabilities
    assert list(probabilities) == list(ORGANS) and max(probabilities, key=probabilities.get) == "kidney"


def test_the_station_needs_no_torch(trained):
    script = (
        "import sys, pathlib; from models.risk.pack import load_pack; "
        "from models.risk.assessor import RiskAssessor; from tests.models.training.made_up import case; "
        "risks = RiskAssessor([load_pack(pathlib.Path(sys.argv[1]))]); risks.warm(); "
        "risk = risks.assess(case(1).intake, case(1).observe(['tongue']))['mark']; "
        "print(risk.status, 'torch' in sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, trained("cmpod").folder], capture_output=True, text=True
    )
    assert done.stdout.split() == ["scored", "False"], done.stderr


class Watched(dict):
    """Notes the keys that are read."""

    def __init__(self, values, prefix, read):
        super().__init__(values)
        self._prefix, self._read = prefix, read

    def __getitem__(self, key):
        self._read.add(self._prefix + key)
        return super().__getitem__(key)

    def get(self, key):
        return self[key] if key in self else self._read.add(self._prefix + key)


@each_method
def test_a_change_to_anything_that_a_pack_really_reads_stops_it(trained, method, monkeypatch):
    pack, someone = trained(method), cohort()[0]
    read = {f"{view}.picture" for view in pack.manifest.views}
    photos = {
        view: replace(
            it,
            measurements=Watched(it.measurements, "", read),
            findings=Watched(it.findings, f"{view}.", read),
        )
        for view, it in someone.observe(pack.manifest.views).items()
    }
    load_model(pack).prepare(someone.intake, photos)
    assert len(read) > 5
    changes = list(versions.CHANGES)
    for name in read:
        monkeypatch.setattr(versions, "CHANGES", [*changes, (name,)])
        with pytest.raises(UserError, match="must be trained again"):
            load_model(pack)
    monkeypatch.setattr(versions, "CHANGES", [*changes, ("tongue.solidity", "face.lips.energy")])
    assert risk_of(pack, someone).status == "scored"


def test_a_pack_that_reads_the_findings_as_words_depends_on_each(tmp_path, encoders, cache, monkeypatch):
    silent = [replace(case, intake=replace(case.intake, description=None)) for case in cohort()]
    job = Job("mark", tmp_path / "pack", "cmpod", "quick", encoders=encoders)
    pack = train_pack(silent, job, cache, Language("en"), lambda progress: None)
    later_version.record(monkeypatch, "tongue.moisture")
    with pytest.raises(UserError, match="what it reads: Moisture"):
        load_model(pack)


def test_cached_measurements_of_an_earlier_version_are_not_trained_on(encoders, monkeypatch):
    def remeasured(case):
        def observe(views):
            (seen,) = case.observe(views).values()
            return {"tongue": replace(seen, measurements={**seen.measurements, "tongue.area_share": 7.5})}

        return replace(case, observe=observe)

    def learns_the_new_value(cases):
        return (prepared("selectornet", encoders, cache, cases, budget="quick")[0].measured == 7.5).any()

    cache, later = made_up.MemoryCache(), [*map(remeasured, cohort())]
    assert not learns_the_new_value(cohort()) and not learns_the_new_value(later)
    later_version.record(monkeypatch, "tongue.area_share")
    assert learns_the_new_value(later)


@pytest.fixture
def encoded(monkeypatch):
    """The shape of each input that an encoder is run on."""
    shapes, tokens = [], PhotoModel._tokens
    monkeypatch.setattr(
        PhotoModel,
        "_tokens",
        lambda self, file, shown: shapes.append(shown.shape) or tokens(self, file, shown),
    )
    return shapes


def test_packs_that_share_an_encoder_run_it_once_and_answer_as_each_would_alone(trained, encoded):
    packs = [
        replace(pack, manifest=msgspec.structs.replace(pack.manifest, condition=pack.manifest.method))
        for pack in map(trained, LAYOUTS)
    ]
    someone = case(101)

    def fresh_photos():
        return {view: replace(it, subject=replace(it.subject)) for view, it in someone.observe(VIEWS).items()}

    alone = {pack.manifest.condition: risk_of(pack, someone, fresh_photos()) for pack in packs}
    assert all(risk.status == "scored" for risk in alone.values())
    encoded.clear()
    assessor, photos = RiskAssessor(packs), fresh_photos()
    assert assessor.assess(someone.intake, photos).items() >= alone.items()
    assert len(encoded) <= sum(it.at_station for each in LAYOUTS.values() for it in each.streams) - 2
    encoded.clear()
    assessor.assess(replace(someone.intake, weight_kg=61), photos)
    assert [len(shape) for shape in encoded] == [3], "an edited answer has only the words read again"
    other = case(100)
    assert assessor.assess(other.intake, other.observe(VIEWS))["tonguenet"] == risk_of(packs[1], other)


def test_words_read_without_their_padding_give_what_the_first_release_read(trained, encoded):
    pack, someone = trained("cmpod"), case(101)
    short, padded = load_model(pack), load_model(pack)
    padded.spec = msgspec.structs.replace(padded.spec, any_length=False)
    encoded.clear()
    ours, theirs = (
        model.extract(someone.intake, someone.observe(["tongue"])).deep for model in (short, padded)
    )
    first, second = (shape[2] for shape in encoded if len(shape) == 3)
    assert first < second == 80
    assert ours == pytest.approx(theirs, abs=1e-4)
