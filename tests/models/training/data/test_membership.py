"""A pack knows the patients that it was fitted on, however they come back."""

import json
from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs

from models.intake import Intake, weight_query
from models.risk.pack import Input, read_manifest, write_pack
from models.risk.photo.baseline import factor_values
from models.risk.photo.spec import ModelSpec
from models.training.cache import digest
from models.training.data.cohort import Case
from models.training.data.likeness import fingerprint
from models.training.data.membership import FILE, Members
from resources.language import UserError
from tests.app.commands.tables import write
from tests.benchmarks.copies import COPIES
from tests.models.training.data.test_likeness import bodies, mottled

FACTORS = [Input(name) for name in ("age", "sex", "bmi", "waist")]


def photographed(patient_id, number, change="as it is"):
    case = Case(patient_id, Intake(), "no", {"tongue": f"{digest(number, change)} settings"}, dict)
    return case, {"tongue": fingerprint(mottled(number, COPIES.get(change, np.copy)))}


def by_rows(trained, tested, factors=FACTORS):
    return Members.of(trained, [{}] * len(trained), factors).among(tested, [{}] * len(tested))


def test_by_the_photos_sum_its_likeness_or_another_visit(tmp_path):
    own = [photographed(f"MRN{number}", number) for number in range(5)]
    Members.of(*zip(*own, strict=True), ()).save(tmp_path)
    members, stored = Members.load(tmp_path), (tmp_path / FILE).read_text()
    tested = [
        (photographed("unread", 0)[0], {}),
        photographed("copied", 1, "all of these"),
        photographed("copied", 10),
        photographed("MRN2", 11),  # another hospital's number
    ]
    assert members.among(*zip(*tested, strict=True)) == [True, True, True, False]
    sums = [case.sources["tongue"][:64] for case, _ in (own[0], tested[3])]
    assert members.has_any(sums) and not members.has_any(sums[1:])
    assert "MRN" not in stored and sums[0][:12] not in stored


def test_the_list_does_not_tell_the_order_of_the_table():
    own = [photographed(str(number), number) for number in range(5)]
    assert Members.of(*zip(*own, strict=True), ()) == Members.of(*zip(*own[::-1], strict=True), ())


def test_a_damaged_list_is_refused(tmp_path):
    (tmp_path / FILE).write_text('{"photos": [], "textures": {"tongue": ["AAAA"]}}')
    with pytest.raises(UserError, match="damaged"):
        Members.load(tmp_path)


def test_rows_are_known_under_other_numbers_and_strangers_are_not():
    own = bodies(500)
    again = [
        replace(
            it,
            patient_id=f"new {it.patient_id}",
            outcome="yes",
            intake=replace(it.intake, weight_kg=it.intake.weight_kg + 1e-9, hip_cm=None),
        )
        for it in own[:-50:-1]
    ]
    found = by_rows(own, again + bodies(1000, seed=1))
    assert all(found[: len(again)]) and sum(found[len(again) :]) <= 5


def test_where_many_share_their_inputs_a_stranger_is_not_taken_for_a_member():
    def coarse(seed):
        return [
            replace(it, intake=Intake(it.intake.age_years, waist_cm=round(it.intake.waist_cm)))
            for it in bodies(300, seed)
        ]

    own, factors = coarse(0), [Input("age"), Input("waist")]
    assert not Members.of(own, [{}] * 300, factors).complete
    assert by_rows(own, own[:5] + coarse(1), factors) == [True] * 5 + [False] * 300
    assert all(by_rows(own, [replace(it, patient_id=f"new {it.patient_id}") for it in own], factors))


def test_evaluate_refuses_its_own_table_and_leaves_out_a_few(tmp_path, wangzhen):
    pytest.importorskip("timm")

    def table(name, cases, columns=("age", "sex", "height", "weight", "waist")):
        rows = [
            {name: it.intake[name] for name in columns} | {"脂肪肝": int(it.intake.bmi > 24)} for it in cases
        ]
        return write(tmp_path / name, [row | {"id": f"{name}{n}"} for n, row in enumerate(rows)])

    own = [it for it in bodies(120) if not weight_query(it.intake)]
    pack, others = tmp_path / "pack", bodies(120, seed=1)
    assert wangzhen("train", table("own.csv", own), "--outcome", "fatty_liver", "--out", pack)[0] == 0
    reordered = table("again.csv", own[::-1], ("waist", "weight", "height", "sex", "age"))
    for refused in (reordered, table("mostly.csv", own[:60] + others[:30])):
        code, printed, told = wangzhen("evaluate", pack, refused)
        assert (code, printed) == (2, "") and "was fitted on the patients of" in told
    result = json.loads(wangzhen("evaluate", pack, table("few.csv", own[:7] + others), "--json")[1])
    assert {"reason": "The pack was fitted on this patient.", "rows": 7} in result["left_out_reasons"]
    assert "cannot tell" not in result["reason"]

    (pack / FILE).unlink()  # release 0.1.0 kept no list, and its reference patients were plain means
    rows = np.array([factor_values(read_manifest(pack).inputs, it.intake) for it in own], float)
    means = [group.mean(axis=0).tolist() for group in np.array_split(rows, 4)]
    structs.replace(ModelSpec.load(pack), named_background=means).save(pack)
    write_pack(pack, read_manifest(pack))
    assert wangzhen("evaluate", pack, reordered)[0] == 2
    code, printed, _ = wangzhen("evaluate", pack, table("others.csv", others))
    assert code == 0 and "cannot tell whom it was fitted on" in printed
