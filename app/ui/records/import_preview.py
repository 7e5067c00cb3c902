"""How a table's columns were read, for the administrator to check before anything is stored."""

from collections.abc import Callable

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from app.tables.reader import Table
from app.ui import theme
from app.ui.dialogs import Dialog
from app.ui.records.listing import Listing
from app.ui.widgets import Banner, label, tooltip
from resources.language import Language


class ImportPreview(Dialog):
    def __init__(self, parent: QWidget, say: Language, archive: Table, then: Callable[[], object]) -> None:
        readings = sorted(archive.readings, key=lambda it: it.name is not None)
        self.columns = Listing(say("Columns"), {say("Heading in the table"): 260, say("Read as"): 300})
        self.columns.setMinimumSize(760, 450)
        self.columns.fill(readings, lambda it: (it.written, say(it.meaning)))
        for place, reading in enumerate(readings):
            item = self.columns.topLevelItem(place)
            assert item
            for column in range(self.columns.columnCount()):
                item.setToolTip(column, tooltip(item.text(column)))
                if reading.name is None:
                    item.setForeground(column, QColor(theme.MUTED))
        self.ignored = Banner()
        if ignored := sum(it.name is None for it in readings):
            self.ignored.tell(
                say("Columns that will be ignored: {count}. They are listed first.", count=ignored), "warning"
            )
        about = say(
            "Rows in {name}: {rows}. Nothing is stored yet. Check that each column was understood.",
            name=archive.name,
            rows=len(archive.rows),
        )
        if passed_over := archive.passed_over_line():
            about += f"\n{say(passed_over)}"
        parts = label(about, wrap=True), (self.columns, 1), self.ignored
        super().__init__(
            parent, say, say("Check the columns"), *parts, action=say("Import"), then=lambda _: then()
        )
