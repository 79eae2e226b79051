"""Findings and fixes written by hand."""

import json

from tests.builders import START, fails, runs, session
from unreflected_daemon.agents.changes import Change, Fix
from unreflected_daemon.agents.drafts import Mend
from unreflected_daemon.agents.placing import place
from unreflected_daemon.app.workspace import load_workspace
from unreflected_daemon.findings.matcher import Matcher, Pattern
from unreflected_daemon.findings.model import Finding, Impact, Report, Risk, Scope
from unreflected_daemon.fixes.actions import apply_fix, undo_fix
from unreflected_daemon.fixes.ledger import load_ledger, stored
from unreflected_daemon.fixes.model import Tally, entry_for

RULE = "- Run `make test`, not `pytest`."
MATCHER = Matcher(
    hit=(Pattern(event="call", subject="^pytest", output="not found", failed=True),),
    exposed=(Pattern(event="call", subject="^make test"),),
)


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


def finding(project, id="aaaaaa", **fields):
    defaults = {
        "kind": "error",
        "recurring": True,
        "title": "`pytest` is not found",
        "projects": (str(project),),
        "sessions": (),
        "earlier_sessions": 0,
        "seen_at": (),
        "evidence": (),
        "what_happened": "It failed.",
        "impact": Impact(steps=1, seconds=None, tokens=None, text="One step."),
        "root_cause": "It is not installed.",
        "fix": note(project),
        "stronger": hook(project),
        "risk": Risk("LOW", "It goes on."),
        "matcher": MATCHER,
    }
    return Finding(id=id, **defaults | fields)


def report(project, *findings):
    scope = Scope(name="all", sessions=1, available=1, start=None, end=None, reason="All.")
    return Report(project=project and str(project), scope=scope, findings=findings)


def entry(project, id="aaaaaa"):
    new = entry_for(finding(project, id), str(project))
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
