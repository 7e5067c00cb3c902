"""Every page but Today. Importing them takes longer than opening the records, so Today's list does not wait.

`app/ui/loading.py` imports this module, and the workspace only once that is done.
"""

from app.ui.calibration.page import CalibrationPage
from app.ui.capture.page import CapturePage
from app.ui.department.page import DepartmentPage
from app.ui.grades import GradesPanel
from app.ui.models.page import ModelsPage
from app.ui.records.admin import AdminPage
from app.ui.records.patients import PatientsPage
from app.ui.self_check import SelfCheckPage
from app.ui.set_up.page import SetUpPage
from app.ui.visit.page import VisitPage

__all__ = [
    "AdminPage",
    "CalibrationPage",
    "CapturePage",
    "DepartmentPage",
    "GradesPanel",
    "ModelsPage",
    "PatientsPage",
    "SelfCheckPage",
    "SetUpPage",
    "VisitPage",
]
