"""Tables of patients, as clinics' spreadsheets save them."""

from app.tables.reader import Table, read_table
from app.tables.row import Row
from app.tables.writer import write_table

__all__ = ["Row", "Table", "read_table", "write_table"]
