"""`doctor`'s checks of the agents' stores, our digests and the ledger. Not for the daemon."""

from __future__ import annotations

import os
import sqlite3
import stat
from collections import Counter
from collections.abc import Iterator

from unreflected_daemon.app.findings import settled
from unreflected_daemon.app.proposals import load_shelves
from unreflected_daemon.daemon.checks import MOST_LISTED, Result, usable_config
from unreflected_daemon.fixes import repairs
from unreflected_daemon.fixes.ledger import ledger_path, load_ledger
from unreflected_daemon.fixes.presence import in_place
from unreflected_daemon.sessions.library import find_sessions
from unreflected_daemon.sessions.readers import READERS
from unreflected_daemon.sessions.readers.database import read_only
from unreflected_daemon.sessions.store import MIGRATIONS, store_path
from unreflected_daemon.support import files
from unreflected_daemon.support.errors import UserError, cause
from unreflected_daemon.support.paths import with_tilde
from unreflected_daemon.support.text import listing, plural

_REMEDIES = {
    "source_unreadable": "allow reading it, or try again when the agent is idle",
    "source_not_understood": "upgrade unreflected; if that does not help, report the format",
    "source_format_changed": "upgrade unreflected; if that does not help, report the format",
    "source_partly_read": "nothing, unless it happens to many; then upgrade unreflected",
}


def agents() -> Iterator[Result]:
    """Reads what is new, as any command would: nothing else shows that it can be read."""
    settings = usable_config().sessions
    if not settings.enabled:
        remedy = "set `enabled = true` under [sessions] to have them counted"
        yield Result("note", "The daemon does not read the agents' sessions", remedy)
        return
    try:
        history = find_sessions(None, settings)
    except UserError as error:
        yield Result("problem", "The agents' sessions cannot be read", str(error))
        return
    counts = Counter(summary.agent for summary in history.summaries)
    for agent, reader in sorted(READERS.items()):
        places = [with_tilde(place) for place in reader.places() if os.path.exists(place)]
        if places or counts[reader.AGENT]:
            where = f" in {listing(places)}" if places else ""
            yield Result("ok", f"Sessions of {agent}: {counts[reader.AGENT]}{where}")
    if not counts:
        remedy = "if an agent keeps them elsewhere, set its variable, such as CLAUDE_CONFIG_DIR"
        yield Result("note", "No sessions of any agent were found", remedy)
    order = {"source_format_changed": -1, "source_partly_read": 1}
    notices = sorted(history.warnings, key=lambda notice: order.get(notice.code, 0))
    for notice in notices[:MOST_LISTED]:
        remedy = _REMEDIES.get(notice.code, "check the free space and permissions of that folder")
        is_blind = notice.code == "source_format_changed"
        yield Result("problem" if is_blind else "note", str(notice), remedy)
    if len(notices) > MOST_LISTED:
        more = plural(len(notices) - MOST_LISTED, "more warning")
        yield Result("note", more, "`unreflected sessions --all` lists them all")


def _privacy(path: str) -> Iterator[Result]:
    if os.name == "posix" and stat.S_IMODE(os.stat(path).st_mode) & 0o077:
        yield Result("note", f"{with_tilde(path)} is open to other users", "`chmod 600` it")


def digests() -> Iterator[Result]:
    path = store_path()
    name = f"Session store {with_tilde(path)}"
    if not os.path.exists(path):
        yield Result("ok", f"{name}: not made yet")
        return
    try:
        with read_only(path) as db:
            (version,) = db.execute("PRAGMA user_version").fetchone()
            (verdict,) = db.execute("PRAGMA quick_check(1)").fetchone()
    except (OSError, sqlite3.Error) as error:
        version, verdict = 0, cause(error)
    if version > len(MIGRATIONS):
        yield Result("problem", f"{name} was written by a newer unreflected", "upgrade it")
    elif verdict != "ok":
        remedy = (
            "check its permissions; if it is damaged, `unreflected history --all --scope all` "
            "saves what it can, or move it away to start anew from the agents' transcripts"
        )
        yield Result("problem", f"{name} cannot be used: {verdict}", remedy)
    else:
        yield Result("ok", f"{name}: sound, {os.path.getsize(path) / files.MB:.1f} MB")
        yield from _privacy(path)


def proposals() -> Iterator[Result]:
    try:
        load_shelves()
    except UserError as error:
        yield Result("problem", "What models proposed cannot be read", str(error))


def ledger() -> Iterator[Result]:
    try:
        entries = load_ledger()
    except UserError as error:
        problem, _, remedy = str(error).partition("). ")
        yield Result("problem", problem + ")" * bool(remedy), remedy or "upgrade unreflected")
        return
    states = Counter(entry.state for entry in entries)
    held = listing([f"{count} {state}" for state, count in sorted(states.items())])
    yield Result("ok", f"Fix ledger {with_tilde(ledger_path())}: {held or 'no fixes yet'}")
    if entries:
        yield from _privacy(ledger_path())
    for entry in entries:
        if entry.attempts and entry.attempts[-1].unfinished:
            yield Result("problem", f"Fix {entry.id} is half done", settled(entry) or "")
        elif entry.state == "applied" and not in_place(entry):
            remedy = f"`unreflected fix apply {entry.id}` puts it back, and `fix undo` forgets it"
            yield Result("note", f"Fix {entry.id} was applied, but is not in place", remedy)
        elif repairs.repaired(entry):
            yield Result("note", f"Fix {entry.id} needs a repair", repairs.offer(entry))
