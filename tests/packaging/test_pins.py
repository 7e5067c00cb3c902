import tomllib
from importlib.metadata import distribution

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from resources import FOLDER

PROJECT = tomllib.loads((FOLDER.parent / "pyproject.toml").read_text("utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]


def applying(lines, extras=()):
    each = [Requirement(line) for line in lines if not line.startswith("#")]
    return [
        it for it in each if not it.marker or any(it.marker.evaluate({"extra": e}) for e in ("", *extras))
    ]


def needed(lines):
    """The installed packages that these requirements bring, by name."""
    found, seen, waiting = {}, set(), applying(lines)
    while waiting:
        if (requirement := waiting.pop()) not in seen:
            seen.add(requirement)
            package = found[canonicalize_name(requirement.name)] = distribution(requirement.name)
            waiting += applying(package.requires or (), requirement.extras)
    return found


def test_every_package_under_test_is_pinned_once_at_the_version_that_is_installed():
    direct = [*PROJECT["dependencies"], *EXTRAS["train"], *EXTRAS["dev"]]
    indirect = (FOLDER.parent / "packaging/constraints.txt").read_text("utf-8").splitlines()
    pins = [(canonicalize_name(it.name), str(it.specifier)) for it in applying([*direct, *indirect])]
    assert len(pins) == len(dict(pins))
    installed = {name: f"=={package.version.split('+')[0]}" for name, package in needed(direct).items()}
    assert installed.pop("shiboken6") == installed["pyside6-essentials"]  # which pins it itself
    assert installed == {name: dict(pins).get(name) for name in installed}
