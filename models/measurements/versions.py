"""What each version of the measurements changed. Packs, clinic grades and stored results are judged by it."""

from fnmatch import fnmatchcase

CHANGES: list[tuple[str, ...]] = [
    (
        "face.*",  # hair is kept out of the skin, and colours are judged against the clinic's patients
        "tongue.*",  # the outline keeps lesions and dark coatings, and a network maps the coating and signs
        "method.selectornet",  # it reads each sign's count and area, and no longer its grade
    ),
]
"""One entry for each version after the first, so adding an entry raises the version.

An entry names everything that was added, removed or now comes out differently, with `*` as a wildcard:

    "tongue.body.lab_a"    a measurement
    "tongue.cracks"        a finding: its evidence, its rule or its grades
    "tongue.picture"       the picture that a pack's encoders are shown
    "tongue.*"             all of these, as after a change to the mask or the colour correction
    "method.selectornet"   the list of what that method reads
"""


def current_version() -> int:
    return 1 + len(CHANGES)


def has_changed(name: str, since: int) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in _changes(since))


def view_has_changed(view: str, since: int) -> bool:
    """Whether a photo of this view would give any other measurement or finding today."""
    return any(fnmatchcase(view, pattern.partition(".")[0]) for pattern in _changes(since))


def _changes(since: int) -> list[str]:
    """Nothing is known about a newer version, so everything counts as different from it."""
    return ["*"] if since > current_version() else [name for entry in CHANGES[since - 1 :] for name in entry]
