"""The hints for a command and its output, from the stored table. It runs no analysis."""

from __future__ import annotations

import os
import time

from unreflected_daemon.recall import table
from unreflected_daemon.recall.signs import recognised
from unreflected_daemon.support import files, paths

TYPE_CHECKING = False  # spares the import of `typing`
if TYPE_CHECKING:
    from typing import Any

    from unreflected_daemon.recall.fitting import Hint
    from unreflected_daemon.recall.table import Remedy


def _is_withheld(project: str) -> bool:
    """Whether settings that may be newer than the table forbid its use."""
    if not os.path.exists(paths.config_file()):
        return False
    from unreflected_daemon.support.config import load_config
    from unreflected_daemon.support.times import DAY

    settings, age = load_config().sessions, time.time() - os.path.getmtime(table.path_of(project))
    excluded = (os.path.realpath(folder) for folder in settings.exclude)
    # A table in use is renewed daily, whatever `keep` is; an older one may outlast its digests.
    is_expired = settings.keep is not None and age > max(settings.keep, DAY)
    return is_expired or any(paths.is_within(project, folder) for folder in excluded)


def _dismissals() -> list[dict[str, Any]]:
    """Read as plain JSON, since the ledger's own types take too long to import."""
    import json

    try:
        ledger = json.loads(files.read_bytes(paths.ledger_file(), 200 * files.MB))
    except FileNotFoundError:
        return []
    return [entry for entry in ledger["entries"] if entry.get("state") == "dismissed"]


def _dismisses(entry: dict[str, Any], remedy: Remedy, project: str) -> bool:
    keys = (entry.get("signature") or {}).get("keys", ())
    is_alike = entry["project"] in (None, project) and not set(keys).isdisjoint(remedy["keys"])
    return is_alike or entry["id"] in remedy["ids"]


def look_up(command: str, output: str, folder: str, root: str) -> list[Hint]:
    """`command` began in `folder`, in the checkout `root`. A file that is unusable may raise."""
    project = table.project_of(root)
    remedies = recognised(table.load(project)["remedies"], command, output)
    if not remedies or _is_withheld(project):
        return []
    from unreflected_daemon.recall.fitting import hints_for

    dismissed = _dismissals()
    wanted = [one for one in remedies if not any(_dismisses(e, one, project) for e in dismissed)]
    return hints_for(wanted, command, folder, root)
