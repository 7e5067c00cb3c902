"""Three explained risks, warm, beside the `shap` library explaining the same three."""

import shap

from models.intake import parse_intake
from models.risk.assessor import RiskAssessor
from models.risk.equation import EquationModel
from models.risk.pack import bundled_packs
from tests.benchmarks.timing import compare

BODY = {"age": 58, "sex": "male", "height": 170, "weight": 78, "waist": 92, "hip": 99}
HISTORY = {
    "chest_pain": "typical",
    "diabetes": "yes",
    "hypertension": "no",
    "dyslipidaemia": "no",
    "smoking": "no",
}


def main():
    intake, assessor = parse_intake(BODY | HISTORY), RiskAssessor()
    questions = [EquationModel(pack).ask(intake, {}) for pack in bundled_packs()]
    explainers = [shap.KernelExplainer(question.predict, question.background) for question in questions]

    def library():
        for explainer, question in zip(explainers, questions, strict=True):
            explainer.shap_values(question.row, l1_reg=False)

    compare("Three explained risks", lambda: assessor.assess(intake, {}), library, rounds=25)


if __name__ == "__main__":
    main()
