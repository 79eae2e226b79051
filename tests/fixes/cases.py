"""Ledger entries and fixes written by hand."""

import json

from tests.builders import START, fails, runs, session
from unreflected_daemon.agents.changes import Change, Fix
from unreflected_daemon.agents.drafts import Mend
from unreflected_daemon.agents.placing import place
from unreflected_daemon.app.workspace import load_workspace
from unreflected_daemon.fixes.actions import apply_fix, undo_fix
from unreflected_daemon.fixes.ledger import load_ledger, stored
from unreflected_daemon.fixes.model import Entry
from unreflected_daemon.problems.signature import Signature
from unreflected_daemon.verify.verdict import Tally

RULE = "- Run `make test`, not `pytest`."
SIGNATURE = Signature("failure", ("pytest: not found",), occasions=("ran:make test",))


def note(project, draft=RULE, section="Testing", name="CLAUDE.md", **fields):
    change = Change(path=str(project / name), section=section, draft=draft, action="append")
    return Fix(artifact="docs", changes=(change,), why="It is read first.", **fields)


def mend(project, old, text=None, line=1):
    return place(load_workspace(str(project), []), Mend("CLAUDE.md", line, old, text, "Why."))


def hook(project, name="guard"):
    script = project / ".claude" / "hooks" / f"{name}.sh"
    settings = {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"command": name}]}]}}
    changes = (
        Change(
            path=str(project / ".claude" / "settings.json"),
            section=None,
            draft=json.dumps(settings),
            action="merge",
        ),
        Change(
            path=str(script), section=None, draft="#!/bin/sh\n", action="create", executable=True
        ),
    )
    return Fix(artifact="hook", changes=changes, why="It is enforced.", blocks="^pytest")


def entry(project, id="aaaaaa"):
    fields = {"title": "`pytest` is not found", "kind": "error", "signature": SIGNATURE}
    new = Entry(id=id, project=str(project), seen_in=(str(project),), **fields)
    return stored(new, load_ledger()) or new


def apply(project, fix, id="aaaaaa", day=0):
    return apply_fix(entry(project, id), fix, Tally(), START + day * 86400)


def undo(project, id="aaaaaa"):
    return undo_fix(entry(project, id), START, str(project))


def history(project, hits=0, clean=0, day=-1):
    where = {"project": str(project), "day": day}
    return [
        *(session(fails("pytest", "pytest: not found"), **where) for _ in range(hits)),
        *(session(runs("make test"), **where) for _ in range(clean)),
    ]


def snapshot(folder):
    """Everything below the folder: bytes and modes."""
    return {
        str(path.relative_to(folder)): (path.is_file() and path.read_bytes(), path.lstat().st_mode)
        for path in folder.rglob("*")
    }
