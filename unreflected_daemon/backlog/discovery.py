"""Looking at one directory: is it a project, and which of its subdirectories are worth a look?"""

from __future__ import annotations

import os
import re
import stat
import sys
from collections import namedtuple
from collections.abc import Callable

from unreflected_daemon.backlog.names import LOG_FOLDER

MEMORY = "memory"
_TOOL_FOLDERS = tuple(
    os.sep + name for name in (".git", ".hg", ".svn", ".bzr", ".jj", "_darcs", "__pycache__")
)
MARKER_FILES = frozenset({"pyvenv.cfg", "CACHEDIR.TAG"})
_NOTABLE = MARKER_FILES | {MEMORY, "node_modules"}
_BELOW_MEMORY = os.sep + MEMORY
_OPEN_TO_ALL = 0o555


class Rules(namedtuple("Rules", "exclude default_excludes also", defaults=((), True, ()))):
    exclude: tuple[str, ...]
    default_excludes: bool
    also: tuple[str, ...]  # globs for more logs, below a project


def holds_logs(directory: str) -> bool:
    """Raises `PermissionError` where that cannot be told."""
    try:
        return stat.S_ISDIR(os.stat(directory + os.sep + LOG_FOLDER).st_mode)
    except PermissionError:
        raise
    except OSError:
        return False


class Explorer:
    """Applies the rules below one root."""

    def __init__(self, root: str, rules: Rules) -> None:
        self._root = root
        self._default_excludes = rules.default_excludes
        self._excluded = _matcher(root, rules.exclude) if rules.exclude else None
        self._device = _device_counting_links(root)

    def look(self, directory: str) -> tuple[list[str], bool]:
        """The subdirectories to visit, and whether there is an entry named `memory`.

        This runs once for every directory of a scan. Raises `OSError`.
        """
        if directory.endswith(_TOOL_FOLDERS) and self._may_skip(directory):
            return [], _has_memory(directory)
        if self._device is not None:
            # Half of all directories have no subdirectory, which is cheaper to ask than to list.
            info = os.stat(directory)
            is_leaf = info.st_nlink == 2 and info.st_dev == self._device
            if (
                is_leaf and info.st_mode & _OPEN_TO_ALL == _OPEN_TO_ALL
            ):  # else it may need a warning
                return [], _has_memory(directory)
        below = []
        has_memory = has_marker = False
        for entry in os.scandir(directory):  # it closes itself at its end, or on an error
            if entry.name in _NOTABLE:
                has_memory |= entry.name == MEMORY
                has_marker |= entry.name in MARKER_FILES
            elif entry.is_dir(follow_symlinks=False):
                below.append(entry.path)
        if has_marker and self._may_skip(directory):
            return [], has_memory
        if self._excluded:
            below = [path for path in below if not self._excluded(path)]
        return below, has_memory

    def _may_skip(self, directory: str) -> bool:
        logs = directory + os.sep + LOG_FOLDER
        is_project = os.access(logs, os.F_OK) and os.path.isdir(logs)  # `access` is far cheaper
        return self._default_excludes and directory != self._root and not is_project


def _has_memory(directory: str) -> bool:
    return os.access(directory + _BELOW_MEMORY, os.F_OK, follow_symlinks=False)


def _device_counting_links(root: str) -> int | None:
    """The root's device, if a directory there has two links and one for each subdirectory.

    ext4 and XFS keep that rule. Network, FUSE and overlay mounts may only seem to, so devices that
    are no disk, which have the major number 0, are never trusted.
    """
    if sys.platform != "linux":
        return None
    try:
        info = os.stat(root)
        below = sum(entry.is_dir(follow_symlinks=False) for entry in os.scandir(root))
    except OSError:
        return None
    return info.st_dev if os.major(info.st_dev) and below and info.st_nlink == below + 2 else None


def _matcher(root: str, globs: tuple[str, ...]) -> Callable[[str], bool]:
    """A glob without a slash matches a folder's name; one with a slash, its path."""
    import fnmatch
    import glob

    names, paths = [], []
    for given in globs:
        pattern = os.path.expanduser(given).replace("/", os.sep).rstrip(os.sep)
        if os.sep not in pattern:
            names.append(pattern)
            continue
        anchored = os.path.normpath(os.path.join(glob.escape(root), pattern))
        paths += [anchored, anchored.replace(f"{os.sep}**{os.sep}", os.sep)]
    by_name, by_path = (
        re.compile("|".join(map(fnmatch.translate, patterns)) or "(?!)").match
        for patterns in (names, paths)
    )
    return lambda path: bool(by_name(os.path.basename(path)) or by_path(path))
