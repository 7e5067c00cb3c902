"""A result as the JSON that the commands print."""

import json
from typing import Any

from app.screening.presentation import headline, next_step
from app.screening.result import Screening, ViewResult
from models.intake import weight_query
from models.quality import Problem
from models.risk.result import Risk
from models.subject import VIEWS, View
from models.triage import Triage
from resources.language import Language, Text


def json_line(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


def screening_json(screening: Screening, say: Language) -> dict[str, Any]:
    views = screening.views
    return {
        "query": _translated(weight_query(screening.intake), say),
        **{view: _view(view, views[view], say) if view in views else None for view in VIEWS},
        "risks": {condition: _risk(risk, say) for condition, risk in screening.risks.items()},
    }


def refused_json(screening: Screening, say: Language) -> dict[str, Any]:
    """What an error must not hide."""
    return {"tongue": _view("tongue", screening.views["tongue"], say)} if screening.unusual else {}


def triage_json(found: Triage, say: Language) -> dict[str, Any]:
    alerts = [
        {"code": alert.code, "urgency": alert.urgency.name.lower(), "message": say(alert.line)}
        for alert in found.alerts
    ]
    return {"emergency": _translated(found.emergency, say), "alerts": alerts}


def problems_json(problems: tuple[Problem, ...], say: Language) -> list[dict[str, str]]:
    return [{"code": problem.code, "advice": say(problem.advice)} for problem in problems]


def _view(view: View, result: ViewResult, say: Language) -> dict[str, Any]:
    return {
        "lab": [result.measurements.get(f"{view}.lab_{axis}") for axis in "lab"],
        "calibrated": result.calibrated,
        "problems": problems_json(result.problems, say),
        **({"unusual": result.unusual} if view == "tongue" else {}),
        "findings": {
            name: {
                "value": finding.value,
                "basis": finding.basis,
                "reason": _translated(finding.reason, say),
                "why": [say(line) for line in finding.grounds],
                "zones": finding.zones,
                "uncalibrated": finding.uncalibrated,
            }
            for name, finding in result.findings.items()
        },
        "measurements": result.measurements,
    }


def _risk(risk: Risk, say: Language) -> dict[str, Any]:
    explanation = risk.explanation and {
        "base": risk.explanation.base,
        "contributions": {part.feature: part.amount for part in risk.explanation.contributions},
    }
    return {
        "status": risk.status,
        "headline": say(headline(risk)),
        "reason": _translated(risk.reason, say),
        "next_step": _translated(next_step(risk), say),
        "model": risk.model,
        "basis": _translated(risk.basis, say),
        "probability": risk.probability,
        "threshold": risk.threshold,
        "raised": risk.raised,
        "uses_photos": risk.uses_photos,
        "notes": [say(note) for note in risk.notes],
        "explanation": explanation,
        **({"probabilities": risk.probabilities} if risk.probabilities else {}),
        **({"without_photos": _risk(risk.without_photos, say)} if risk.without_photos else {}),
    }


def _translated(message: Text | None, say: Language) -> str | None:
    return say(message) if message else None
