"""`wangzhen train` and `evaluate`, on the drawn practice face and on a table without photos."""

import json

import pytest

from models.risk.pack import load_pack
from models.training.cache import FolderCache
from tests.app.commands.tables import bodies, flushed, write
from tests.models.training.made_up import save_tiny_encoders

pytest.importorskip("timm")


def other_people(rows):
    return [row | {"id": f"other {row['id']}", "waist": row["waist"] / 2 + 46.1} for row in rows]


@pytest.fixture
def faces(tmp_path):
    """Every other face is flushed."""
    return flushed(tmp_path, 0)


def test_train_stop_resume_and_evaluate(tmp_path, faces, wangzhen, monkeypatch):
    encoder, pack = save_tiny_encoders(tmp_path / "weights")["resnet18"], tmp_path / "pack"
    command = ("train", faces, "--outcome", "flush", "--out", pack, "--encoder", f"resnet18={encoder}")
    command += ("--despite-quality", "--budget", "quick", "--json")
    kept, put = [], FolderCache.put

    def put_until_stopped(store, key, data):
        if len(kept) == 30:
            kept.append(None)
            raise KeyboardInterrupt
        kept.append(key)
        put(store, key, data)

    monkeypatch.setattr(FolderCache, "put", put_until_stopped)
    code, _, told = wangzhen(*command)
    assert code == 130 and "goes on from here" in told and not pack.exists()

    code, printed, told = wangzhen(*command)
    result = json.loads(printed)
    assert code == 0 and len(kept) == len(set(kept)), "nothing is done twice"
    assert result["usable"] and result["auc"] > 0.95 > result["baseline_auc"]
    assert (result["method"], result["attempt"], result["left_out"], result["unlabelled"]) == (
        "face-regions",
        1,
        1,
        1,
    )
    assert "Row 42" in told and "lost.png" in told and "Training and testing" in told
    assert load_pack(pack).manifest.views == ("face",)
    assert [path.name for path in tmp_path.glob("*pack*")] == ["pack"], "the fits are not left behind"

    (tmp_path / "others").mkdir()
    others = flushed(tmp_path / "others", 1)
    code, printed, _ = wangzhen(
        "evaluate", pack, others, "--despite-quality", "--json", "--out", tmp_path / "site"
    )
    assert code == 0 and json.loads(printed)["auc"] > 0.95 and (tmp_path / "site/validation.pdf").exists()

    (pack / "classifier.onnx").write_bytes(b"")
    code, _, told = wangzhen("evaluate", pack, faces)
    assert code == 2 and "damaged" in told


def test_the_treated_are_left_out_and_an_outcome_that_is_also_a_field_is_no_history(tmp_path, wangzhen):
    rows = [
        {
            "id": n,
            "age": row["age"],
            "waist": row["waist"],
            "hypertension": row["脂肪肝"],
            "bp_medicine": int(n < 25),
        }
        for n, row in enumerate(bodies())
    ]
    table, pack = write(tmp_path / "t.csv", rows), tmp_path / "pack"
    train = ("train", table, "--outcome", "hypertension", "--method", "selectornet", "--out", pack)
    treated = {"reason": "Already diagnosed or under treatment, so no estimate is made.", "rows": 25}
    others = write(tmp_path / "others.csv", other_people(rows))
    for command in (train, ("evaluate", pack, others)):
        result = json.loads(wangzhen(*command, "--json")[1])
        assert (result["patients"], result["left_out"], result["left_out_reasons"]) == (95, 25, [treated])
    assert "25 × “Already diagnosed" in wangzhen("evaluate", pack, others)[1]


def test_a_pack_that_adds_nothing_is_written_unusable_and_attempts_are_counted(tmp_path, wangzhen):
    command = (
        "train",
        write(tmp_path / "t.csv", bodies()),
        "--outcome",
        "脂肪肝",
        "--out",
        tmp_path / "pack",
    )
    code, printed, _ = wangzhen(*command)
    assert code == 0 and "Not usable" in printed and "attempt 1" in printed
    first = json.loads((tmp_path / "pack/validation.json").read_bytes())
    assert json.loads(wangzhen(*command, "--json")[1])["attempt"] == 2
    manifest = load_pack(tmp_path / "pack").manifest
    assert (manifest.condition, manifest.views, manifest.validation.usable) == ("fatty_liver", (), False)
    first["conduct"]["attempt"] = 2
    assert json.loads((tmp_path / "pack/validation.json").read_bytes()) == first, "the run is seeded"


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        (bodies(24), (), "more with the outcome"),
        ([*bodies(), bodies()[0] | {"脂肪肝": "mild"}], (), "Row 122"),
        (bodies(), ("--outcome", "cad"), "no column cad"),
        ([row | {"同意科研使用": "否"} for row in bodies()], (), "about consent"),
        (bodies(), ("--method", "cmpod"), "needs a tongue photo"),
        (bodies(), ("--encoder", "resnet=x"), "ROLE is one of"),
        (bodies(), ("--out", "."), "other files"),
        (bodies(), ("--out", "t.csv/pack"), "cannot be written"),
    ],
)
def test_bad_input_gets_one_line_and_nothing_is_lost(tmp_path, wangzhen, monkeypatch, rows, options, cause):
    monkeypatch.chdir(tmp_path)
    table = write(tmp_path / "t.csv", rows)
    code, printed, told = wangzhen("train", table, "--outcome", "fatty_liver", "--out", "pack", *options)
    assert (code, printed, told.count("\n")) == (2, "", 1) and cause in told
    assert [path.name for path in tmp_path.iterdir()] == ["t.csv"]


def test_train_and_evaluate_tell_the_columns_and_leave_out_who_refused(tmp_path, wangzhen):
    usual = {
        "就诊日期": "2025-01-01",
        "同意拍照": "是",
        "同意用于训练(否0是1)": 1,
        "weight": "",
        "住址": "东街",
    }
    rows = [row | usual for row in bodies()]
    rows[0]["同意用于训练(否0是1)"] = 0
    rows[1]["同意拍照"] = "否"
    rows[2]["同意拍照"] = "待定"
    rows[3] |= {"weight": 156, "waist": 92}
    rows.append(rows[4] | {"就诊日期": "2026-01-01", "同意拍照": "撤回", "脂肪肝": ""})
    rows.append(rows[5] | {"就诊日期": "2024-01-01", "同意用于训练(否0是1)": 0})
    table, pack = write(tmp_path / "t.csv", rows), tmp_path / "pack"
    others = write(tmp_path / "others.csv", other_people(rows))
    for command in (("train", table, "--outcome", "脂肪肝", "--out", pack), ("evaluate", pack, others)):
        code, printed, told = wangzhen(*command, "--json")
        result = json.loads(printed)
        assert (code, result["patients"], result["left_out"], result["unlabelled"]) == (0, 115, 5, 1)
        assert told.count("Consent to training, with 0 = no, 1 = yes") == told.count("columns: “住址”") == 1
        assert "Row 6: The patient refused or withdrew consent, in row 122" in told
        assert "Row 4: The patient's consent is not clear" in told and "Row 5: 156 kg is heavy" in told

    (tmp_path / "site").mkdir()
    (tmp_path / "site/validation.pdf").write_text("someone's own")
    assert wangzhen("evaluate", pack, others, "--out", tmp_path / "site")[0] == 2
    assert (tmp_path / "site/validation.pdf").read_text() == "someone's own"
