"""What a PDF that Wangzhen wrote says about itself."""

from dataclasses import dataclass
from pathlib import Path

import pypdfium2

_MOST_BYTES = 50_000_000  # a report with three photos is under 2 MB
_PRODUCER = "ReportLab"


@dataclass(frozen=True)
class WrittenPdf:
    creator: str
    title: str
    lines: list[str]  # of the first page, in the order in which they were drawn


def read_unedited(path: Path) -> WrittenPdf | None:
    """None for any other file, and for a report that has since been annotated, signed or saved anew."""
    if path.stat().st_size > _MOST_BYTES:
        return None
    data = path.read_bytes()
    if _PRODUCER.encode() not in data[:100] or data.count(b"startxref") != 1:  # each update adds one
        return None
    try:
        with pypdfium2.PdfDocument(data) as document:
            metadata, content = document.get_metadata_dict(), document[0].get_textpage().get_text_range()
    except pypdfium2.PdfiumError:
        return None
    return WrittenPdf(metadata["Creator"], metadata["Title"], content.split("\r\n"))
