"""`train` and `evaluate` on tables in which the wider patients were the ones sent for ultrasound."""

import json

import numpy as np
import pytest
from scipy.special import expit

from models.risk.pack import load_pack
from tests.app.commands.tables import write
from tests.app.ui.driver import pdf_text

pytest.importorskip("timm")


def screened(seed, count=1200):
    """The rows, and the share of all of them that has the outcome."""
    random = np.random.default_rng(seed)
    wide, old = random.uniform(-1.7, 1.7, (2, count))
    ill = random.random(count) < expit(-0.85 + 1.25 * wide + 0.4 * old)
    sent = random.random(count) < expit(-0.8 + 1.6 * wide)
    rows = [
        {
            "id": f"{seed}-{n}",
            "age": round(50 + 10 * old[n]),
            "height": round(random.uniform(150, 180), 1),
            "waist": round(85 + 9 * wide[n], 1),
            "mark": int(ill[n]) if sent[n] else "",
            "training_consent": int(sent[n] or n > 99),
        }
        for n in range(count)
    ]
    return rows, ill.mean()


def test_both_commands_correct_for_who_was_sent_and_a_pack_is_not_tested_on_its_own(tmp_path, wangzhen):
    (rows, prevalence), (others, elsewhere), pack = screened(0), screened(1), tmp_path / "pack"
    table = write(tmp_path / "own.csv", rows)
    trained = json.loads(wangzhen("train", table, "--outcome", "mark", "--out", pack, "--json")[1])
    evaluate = ("evaluate", pack, write(tmp_path / "others.csv", others), "--out", tmp_path / "report")
    tested = json.loads(wangzhen(*evaluate, "--json")[1])
    for result, true in ((trained, prevalence), (tested, elsewhere)):
        figures = result["all_screened"]
        assert figures["verified_shares"][1] > true + 0.15
        assert figures["prevalence"][1]["value"] == pytest.approx(true, abs=0.06)
        assert 0 < result["unlabelled"] - figures["sampled"] < 120, "those who refused are not read"
    figures, manifest = trained["all_screened"], load_pack(pack).manifest
    assert figures["given"]["rule_out"]["sensitivity"]["value"] < figures["apparent"]["rule_out"] - 0.05
    assert manifest.thresholds["rule_out"] == figures["points"]["rule_out"]["level"]
    assert manifest.class_shares[1] == pytest.approx(prevalence, abs=0.06)
    for folder in (pack, tmp_path / "report"):
        assert "would seem to find" in pdf_text((folder / "validation.pdf").read_bytes())

    code, _, told = wangzhen("evaluate", pack, table)
    assert code == 2 and "cannot test it" in told
