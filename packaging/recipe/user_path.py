"""Adds the command's folder to the user's PATH on Windows, or with "remove" takes it out.

The installer leaves this to Python, since NSIS would cut a long PATH short.
"""

import sys
from pathlib import Path


def changed(path: str, folder: str, wanted: bool) -> str:
    """Return a PATH that has the folder once, or not at all. Its other entries are unchanged."""
    entries = path.split(";") if path else []
    others = [entry for entry in entries if entry.rstrip("\\").lower() != folder.lower()]
    return ";".join([*others, folder] if wanted else others)


if __name__ == "__main__" and sys.platform == "win32":
    import winreg

    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
        try:
            before, kind = winreg.QueryValueEx(key, "Path")
        except FileNotFoundError:
            before, kind = "", winreg.REG_EXPAND_SZ
        after = changed(before, str(Path(sys.prefix, "Scripts")), "remove" not in sys.argv)
        if after != before:
            winreg.SetValueEx(key, "Path", 0, kind, after)
