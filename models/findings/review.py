"""The physician's word, kept beside the station's."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from models.findings.finding import Findings
from models.findings.vocabulary import ITEMS

Look: TypeAlias = Literal["no_concern", "examine"]
"""What the physician made of a tongue that the station found unusual."""


@dataclass(frozen=True)
class Review:
    findings: dict[str, str | None] = field(default_factory=dict)  # confirmed, changed or entered by hand
    description: str | None = None  # None: the one drafted from the findings
    note: str = ""
    look: Look | None = None
    # What the physician had in sight. None of it prints, so it makes no two reviews differ.
    photos: dict[str, str] = field(default_factory=dict, compare=False)  # the SHA-256 of each, by view
    described: dict[str, str | None] = field(default_factory=dict, compare=False)  # the values, by item
    described_photos: dict[str, str] = field(default_factory=dict, compare=False)

    def on(self, photos: Mapping[str, str]) -> "Review":
        """What holds for these photos. A finding belongs to the photo that it was made on."""
        replaced = {view for view, sha256 in self.photos.items() if photos.get(view) != sha256}
        kept = {name: value for name, value in self.findings.items() if ITEMS[name].photo not in replaced}
        described = {**photos, **self.described_photos} if self.description else {}
        look = None if "tongue" in replaced else self.look
        return replace(self, findings=kept, look=look, photos=dict(photos), described_photos=described)

    def with_description(self, words: str | None, findings: Findings) -> "Review":
        """`findings` are those on the screen as it is written."""
        values = {} if words is None else {name: finding.value for name, finding in findings.items()}
        return replace(self, description=words, described=values, described_photos=self.photos)

    @property
    def describes_other_photos(self) -> bool:
        return any(self.photos.get(view) != sha256 for view, sha256 in self.described_photos.items())
