"""The installer's own rules. The script is the real one, and the program is a stand-in of a few files."""

import subprocess
import sys
from importlib import import_module

from tests.packaging.windows.pc import ENTRY, PACKAGING, files_in, passed, until

FOLDER = r"C:\医院 软件"
CANCELLED, FAILED = 1, 2
OLD_WINDOWS, IN_USE, NEWER_INSTALLED, NEEDS_ADMINISTRATOR, UNFIT_FOLDER, DOES_NOT_START = range(3, 9)
_TRAINING_LINE = (700, 372)
# In Python's place. Given `stay`, it runs for as long as C:\stay exists.
_PYTHON = r"""
Target amd64-unicode
OutFile "${OUT}"
RequestExecutionLevel user
SilentInstall silent
Section
  StrCpy $0 $CMDLINE "" -4
  StrCmp $0 stay 0 +4
  FileOpen $0 C:\staying w
  Sleep 100
  IfFileExists C:\stay -1
  SetErrorLevel ${STATUS}
SectionEnd
"""


def stand_in(scratch, version, starts=True):
    """Each version has one file that no other has."""
    sys.path.insert(0, str(PACKAGING))
    built = scratch / f"stand-in-{version}"
    for name in (f"station/python/Lib/only-{version}.py", "station/LICENSE", "training/python/Lib/torch.py"):
        (built / name).parent.mkdir(parents=True, exist_ok=True)
        (built / name).write_text(version)
    for name in ("python", "pythonw"):
        values = [f"-DOUT={built}/station/python/{name}.exe", f"-DSTATUS={0 if starts else 1}"]
        subprocess.run(["makensis", "-V1", *values, "-"], input=_PYTHON, text=True, check=True)
    import_module("windows_installer").compile_installer(built, version, built / "stand-in.exe")
    return built / "stand-in.exe"


def check(pc, scratch):
    first, second = (stand_in(scratch, version) for version in ("0.9.0", "0.10.0"))
    _refusals(pc, first)
    _for_one_user(pc, first, second)
    folder = pc.path(FOLDER)
    others = {"uninstall.exe", "python/mine.py", "病历/records.db"}
    for name in others:
        _write(folder / name)
    _install(pc, first, "/Training=no", "/Firewall=yes", folder=FOLDER)
    _failed_upgrades(pc, scratch, second)
    _upgrade(pc, first, second)
    pc.uninstall()
    assert files_in(folder) == others | {"program/报告.pdf", "program/installed-files.txt"}
    assert not pc.shortcuts()
    _install(pc, first, folder=FOLDER)
    (folder / "program/报告.pdf").unlink()
    pc.uninstall()
    assert files_in(folder) == others and not (folder / "program").exists()
    passed("removal takes only what was installed, from a folder that holds other things")


def _install(pc, installer, *options, folder=None, status=0):
    """NSIS wants /D last and without quotes, which Wine would put round a word that has a space."""
    pc.run(installer, "/S", *options, *(f"/D={folder}".split() if folder else ()), status=status)


def _write(file):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("someone else's")


def _state(pc):
    folder = pc.path(FOLDER)
    return {name: (folder / name).read_bytes() for name in files_in(folder)}, pc.values(f"HKLM\\{ENTRY}")


def _refusals(pc, installer):
    for windows in ("win7", "win81"):
        pc.run("winecfg", "-v", windows)
        _install(pc, installer, status=OLD_WINDOWS)
    pc.run("winecfg", "-v", "win10")
    version = r"HKLM\Software\Microsoft\Windows NT\CurrentVersion"
    pc.set(version, "CurrentBuildNumber", "14393")
    pc.set(version, "CurrentBuild", "14393")
    _install(pc, installer, status=OLD_WINDOWS)
    pc.run("winecfg", "-v", "win10")
    passed("Windows 7, 8.1 and an early 10 are refused")
    _write(pc.path(r"C:\other\program\theirs.txt"))
    for folder in (r"C:\other", "C:\\" + "long" * 58):
        _install(pc, installer, folder=folder, status=UNFIT_FOLDER)
    _install(pc, installer, "/Training=perhaps", status=FAILED)
    _install(pc, installer, "/CurrentUser", "/Firewall=yes", status=NEEDS_ADMINISTRATOR)
    assert files_in(pc.path(r"C:\other")) == {"program/theirs.txt"}
    assert not pc.values(f"HKLM\\{ENTRY}") and not pc.shortcuts()
    passed("another program's folder, a path that is too long and bad options are refused")


def _for_one_user(pc, first, second):
    folder = pc.profile / "AppData/Local/Programs/Wangzhen"
    _install(pc, first, "/CurrentUser", "/Lang=en")
    _install(pc, second)
    assert (folder / "program/python/Lib/only-0.10.0.py").exists() and not pc.values(f"HKLM\\{ENTRY}")
    assert sorted(it.stem for it in pc.shortcuts()) == ["Wangzhen", "Wangzhen", "Wangzhen (practice)"]
    assert not any({"ProgramData", "Public"} & {*it.parts} for it in pc.shortcuts())
    pc.uninstall("HKCU")
    assert not folder.exists() and not pc.shortcuts()
    passed("one user's installation stays in that user's folders, through an upgrade and its removal")


def _failed_upgrades(pc, scratch, second):
    before, program = _state(pc), rf"{FOLDER}\program"
    _write(stay := pc.path(r"C:\stay"))
    station = pc.start(rf"{program}\python\pythonw.exe", "stay")
    until(pc.path(r"C:\staying").exists, "the stand-in")
    _install(pc, second, status=IN_USE)
    pc.run(rf"{program}\uninstall.exe", "/S", *f"_?={program}".split(), status=IN_USE)
    assert station.poll() is None and _state(pc) == before
    stay.unlink()
    station.wait()
    passed("a running station is neither ended, upgraded nor removed")

    wizard = pc.open_wizard(second, "/Lang=en")
    pc.turn_page("upgrade-welcome")
    pc.hands("mousemove", *_TRAINING_LINE)
    pc.turn_page("upgrade-components", "Escape")
    assert wizard.wait() == CANCELLED and _state(pc) == before
    passed("a cancelled upgrade changes nothing")

    _install(pc, stand_in(scratch, "0.11.0", starts=False), status=DOES_NOT_START)
    assert _state(pc) == before
    damaged, content = scratch / "damaged.exe", bytearray(second.read_bytes())
    content[-5000] ^= 1
    damaged.write_bytes(content)
    _install(pc, damaged, status=FAILED)
    assert _state(pc) == before
    # The setup was cut off once, and now a folder stands where a file must be written.
    _write(pc.path(rf"{program}.new\LICENSE\in the way"))
    pc.path(rf"{program}.new\installed-files.txt").touch()
    _install(pc, second, status=FAILED)
    pc.path(rf"{program}.new\LICENSE\in the way").unlink()
    pc.path(rf"{program}.new\LICENSE").rmdir()
    pc.path(rf"{program}.new\installed-files.txt").unlink()
    assert _state(pc) == before
    passed("a version that does not start, a damaged installer and a failed write leave the old version")


def _upgrade(pc, first, second):
    program = pc.path(FOLDER) / "program"
    _write(program / "报告.pdf")
    _write(program / "python/Lib/__pycache__/only.pyc")
    edited = pc.shortcuts()[-1]
    edited.write_bytes(content := edited.read_bytes() + bytes(4))
    _install(pc, second, folder=r"C:\elsewhere")
    assert files_in(program / "python") == {"python.exe", "pythonw.exe", "Lib/only-0.10.0.py"}
    assert [it.name for it in program.parent.glob("program*")] == ["program"]
    assert (program / "报告.pdf").exists() and edited.read_bytes() == content
    entry = pc.values(f"HKLM\\{ENTRY}")
    assert (entry["DisplayVersion"], entry["Training"], entry["Firewall"]) == ("0.10.0", "no", "yes")
    passed("an upgrade leaves no stale file, and keeps the folder, the choices and an edited shortcut")
    _install(pc, first, status=NEWER_INSTALLED)
    passed("an earlier version is refused")
    program.rename(program.with_name("program.old1"))
    (program.with_name("program.old1") / "报告.pdf").rename(kept := program.with_name("报告.pdf"))
    _install(pc, second, "/Training=yes", "/Firewall=no")
    kept.rename(program / "报告.pdf")
    assert (program / "python/Lib/torch.py").exists() and "Firewall" not in pc.values(f"HKLM\\{ENTRY}")
    assert [it.name for it in program.parent.glob("program*")] == ["program"]
    passed("running it again mends an upgrade that was cut off between the renames, and adds training")
