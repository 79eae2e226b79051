"""One spelling for a folder that Windows, WSL and their shells each write in their own way."""

from __future__ import annotations

import os
import re
import unicodedata

_WSL_SHARE = r"(?i)//wsl(?:\.localhost|\$)/([^/]+)(/.*)?"
_DRIVE = r"(?:/?([A-Za-z]):|/(?:mnt|cygdrive)/([a-z]))(/.*)?"
_IGNORES_CASE = r"/mnt/[a-z]/|[A-Z]:\\"


def spelled(path: str) -> str:
    """As this system reaches it: `C:\\dev` is `/mnt/c/dev`, except on Windows."""
    plain = re.sub(r"^//\?/(UNC)?", lambda m: "/" if m[1] else "", path.replace("\\", "/"))
    if os.name != "nt" and (share := re.fullmatch(_WSL_SHARE, plain)):
        is_ours = os.environ.get("WSL_DISTRO_NAME", share[1]).lower() == share[1].lower()
        return os.path.normpath(share[2] or "/") if is_ours else path
    if drive := re.fullmatch(_DRIVE, plain):
        letter = drive[1] or drive[2]
        top = f"{letter.upper()}:" if os.name == "nt" else f"/mnt/{letter.lower()}"
        return os.path.normpath(top + (drive[3] or "/"))
    return path


def on_windows(path: str) -> str:
    """`/mnt/c/dev` as `C:\\dev`."""
    drive = re.fullmatch(_DRIVE, path)
    return (
        f"{drive[2].upper()}:{drive[3] or '/'}".replace("/", "\\") if drive and drive[2] else path
    )


def comparable(path: str) -> str:
    """Equal for all spellings of one folder. It is not for opening or showing."""
    path = unicodedata.normalize("NFC", os.path.normpath(spelled(path)))
    return path.lower() if re.match(_IGNORES_CASE, path) else path
