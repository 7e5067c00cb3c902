"""An administrator imports, exports, backs up and verifies in a paired room's window."""

import pytest

from app.records.entities import Settings
from app.tables.reader import read_table
from resources.language import Language
from tests.app.records.archive import all_visits, table
from tests.app.records.clinic import DOCTOR, NAME, PASSWORD, readable
from tests.app.rooms.people import Person
from tests.app.ui.driver import click, until


@pytest.fixture
def desk(qapp, department):
    desk = Person.start(department.pair("desk", camera=False), Language("en"))
    desk.log_in(DOCTOR, PASSWORD)
    yield desk
    desk.close()


def settings_page(desk, name):
    click(desk.rail.buttons["settings"])
    admin = desk.pages["settings"]
    admin.tabs.setCurrentWidget((page := getattr(admin, name)).parentWidget())
    until(page.isVisible)
    return page


def test_a_table_goes_in_and_comes_out_again(desk, department, tmp_path):
    page = settings_page(desk, "transfer")
    page.despite_quality.setChecked(True)
    page.import_table(table(tmp_path, "id,name,weight,tongue", f"1,{NAME},60,0.jpg", "2,李四,70,"))
    click(desk.dialog().action)
    until(lambda: page.job.banner.text().startswith("2 imported"))
    assert len(all_visits(department.records)) == 2
    page.export_to(True, tmp_path / "out.xlsx")
    until(lambda: page.job.banner.text().startswith("Exported 2 rows"))
    (row,) = (it for it in read_table(tmp_path / "out.xlsx").rows if it["name"] == NAME)
    assert row.photo("tongue").read_bytes() == (tmp_path / "0.jpg").read_bytes()
    assert not readable([department.folder, tmp_path / "desk"], NAME)


def test_the_records_pc_is_backed_up_and_verified(desk, department, tmp_path):
    department.records.save_settings(Settings("Clinic", backup_folder=str(tmp_path / "disk")))
    page = settings_page(desk, "clinic")
    until(lambda: "No backup has succeeded" in page.status.text())
    assert not page.backups.isEnabled() and not page.one_file.isVisible()
    click(page.back_up)
    until(lambda: "Last backup" in page.status.text())
    assert page.job.banner.text().startswith("Backed up and verified")
    click(page.verify)
    until(lambda: page.job.banner.text().startswith("All is whole"))
    entry = next(it for it in department.records.audit.entries() if it.action == "backup")
    assert entry.room == "desk"
