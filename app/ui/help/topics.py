"""Which part of the manual explains what is in sight.

Widgets are named and not imported, so that Help at the login loads none of the pages. Where a guide covers a
subject it is chosen over the page of reference, since the guides are in Chinese too.
"""

from PySide6.QtWidgets import QWidget

FIRST_PAGE = "nurse.md"
TOPICS = {
    "FirstStart": "administrator.md#first-start",
    "KeepCode": "administrator.md#first-start",
    "Joining": "administrator.md#adding-a-room",
    "Login": "nurse.md#logging-in",
    "Recovery": "nurse.md#logging-in",
    "Restoring": "administrator.md#restoring",
    "SetUpPage": "administrator.md#setting-up-the-camera",
    "CameraDialog": "camera.md",
    "TodayPage": "nurse.md#each-patient",
    "DetailsStep": "nurse.md#each-patient",
    "InquiryStep": "nurse.md#constitution-and-inquiry",
    "ConstitutionStep": "nurse.md#constitution-and-inquiry",
    "PhotosStep": "nurse.md#taking-the-photos",
    "TrayDialog": "nurse.md#when-something-goes-wrong",
    "ReviewStep": "physician.md#findings",
    "RisksStep": "physician.md#risks",
    "FollowUpStep": "physician.md#follow-up",
    "AdviceStep": "physician.md#advice",
    "ReportStep": "physician.md#after-signing",
    "PatientsPage": "administrator.md#common-requests",
    "DepartmentPage": "department.md",
    "RecallTab": "department.md#recall",
    "SearchTab": "department.md#find-visits",
    "StatisticsTab": "department.md#statistics",
    "StudiesTab": "reader-study.md",
    "CalibrationPage": "nurse.md#each-morning",
    "ModelsPage": "model-packs.md",
    "GradesPanel": "findings.md#refitting-to-a-clinic",
    "ClinicSettings": "administrator.md#every-day",
    "AllAccounts": "administrator.md#common-requests",
    "StationeryPage": "report.md#settings",
    "WordingsPage": "constitution.md#the-official-wording",
    "PatternListPage": "inquiry.md#the-hospitals-list",
    "RoomsPage": "administrator.md#adding-a-room",
    "HospitalPage": "hospital.md",
    "Transfer": "import-export.md",
    "AuditTrail": "records.md#the-audit-trail",
    "OwnAccount": "nurse.md#logging-in",
    "SelfCheckPage": "installation.md#self-check",
}
FOR_PHYSICIANS = {"TodayPage": "physician.md#an-ordinary-visit"}


def topic_in_sight(window: QWidget, physician: bool) -> str:
    """That of the innermost widget which has one: a dialog before its tab, and a tab before its page."""
    topics = TOPICS | FOR_PHYSICIANS if physician else TOPICS
    shown = [it for it in window.findChildren(QWidget) if type(it).__name__ in topics and it.isVisible()]
    return topics[type(max(shown, key=_depth)).__name__] if shown else FIRST_PAGE


def _depth(widget: QWidget) -> int:
    parent = widget.parentWidget()
    return 1 + _depth(parent) if parent else 0
