"""What each version of the measurements changed. Packs, clinic grades and stored results are judged by it."""

from fnmatch import fnmatchcase

from resources.weights import weights_in_use

_RELEASES = 1000  # a version's last digits count the entries below, and those before them name the weights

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
    return int(weights_in_use().name, 16) * _RELEASES + 1 + len(CHANGES)


def is_newer(version: int) -> bool:
    return version % _RELEASES > 1 + len(CHANGES)


def of_other_weights(version: int) -> bool:
    return version // _RELEASES != current_version() // _RELEASES


def has_changed(name: str, since: int) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in _changes(since))


def view_has_changed(view: str, since: int) -> bool:
    """Whether a photo of this view would give any other measurement or finding today."""
    return any(fnmatchcase(view, pattern.partition(".")[0]) for pattern in _changes(since))


def _changes(since: int) -> list[str]:
    """Nothing is known about a newer version or other weights, so everything counts as different."""
    if is_newer(since) or of_other_weights(since):
        return ["*"]
    return [name for entry in CHANGES[since % _RELEASES - 1 :] for name in entry]
