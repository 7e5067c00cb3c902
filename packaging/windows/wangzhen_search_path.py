"""For the installer: `add|remove FOLDER 0|1` changes the user's PATH, or with 1 the whole PC's.

NSIS cuts a string at 1,024 characters, and would so destroy a long PATH.
"""

import sys

_USER, _PC = "Environment", r"SYSTEM\CurrentControlSet\Control\Session Manager\Environment"


def changed(path: str, folder: str, add: bool) -> str:
    """Every other entry stays exactly as it was written."""
    entries = path.split(";") if path else []
    others = [entry for entry in entries if entry.rstrip("\\").lower() != folder.lower()]
    if not add:
        return ";".join(others)
    return path if others != entries else ";".join([*entries, folder])


def main(action: str, folder: str, everyone: str) -> None:
    import winreg

    place = (winreg.HKEY_LOCAL_MACHINE, _PC) if everyone == "1" else (winreg.HKEY_CURRENT_USER, _USER)
    with winreg.CreateKeyEx(*place, access=winreg.KEY_QUERY_VALUE | winreg.KEY_SET_VALUE) as key:
        try:
            path, kind = winreg.QueryValueEx(key, "Path")
        except FileNotFoundError:
            path, kind = "", winreg.REG_EXPAND_SZ
        winreg.SetValueEx(key, "Path", 0, kind, changed(path, folder, action == "add"))


if __name__ == "__main__":
    main(*sys.argv[1:])
