"""The scripts in `version_1/hooks` are as the first release wrote them."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.fixes.cases import apply, entry, undo
from tests.helpers import write
from unreflected_daemon.agents.changes import Change, Fix
from unreflected_daemon.fixes.repairs import repaired

BLOCKS = r"(?:^|[;&|(\n])\s*(?:\w+=\S*\s+)*npm(?![\w./:-])"


def install(project, sample, name):
    path = project / name
    draft = (Path(__file__).with_name("version_1") / "hooks" / f"{sample}.txt").read_text()
    change = Change(path=str(path), section=None, draft=draft, action="create")
    project.mkdir()
    blocks = BLOCKS if "guard" in sample else None
    apply(project, Fix(artifact="hook", changes=(change,), why="", blocks=blocks))
    return path


@pytest.mark.parametrize(
    ("sample", "name", "kept"),
    [
        ("guard.py", ".claude/hooks/a.py", "[unreflected] Use pnpm, it's ours."),
        ("guard.js", ".opencode/plugins/a.js", "[unreflected] Use pnpm, it's ours."),
        ("check.py", ".codex/hooks/a.py", "make test"),
    ],
)
def test_a_repair_is_offered_once_and_is_still_the_same_fix(unreflected, home, sample, name, kept):
    project = home / "shop"
    path = install(project, sample, name)
    old, (before,) = path.read_text(), entry(project).attempts
    assert "`unreflected fix apply aaaaaa` repairs it" in unreflected("doctor").out
    assert "is an old one" in unreflected("fix", "list", "--project", project).out
    assert unreflected("fix", "apply", "aaaaaa", "-y", "--project", project).code == 0
    assert path.read_text() != old and kept in path.read_text()
    assert [each.applied_at for each in entry(project).attempts] == [before.applied_at]
    assert repaired(entry(project)) is None
    undo(project)
    assert not list(project.iterdir())


def test_a_repaired_guard_lets_text_through(home):
    path = install(home / "shop", "guard.py", ".claude/hooks/a.py")

    def refused():
        events = ({"tool_input": {"command": each}} for each in ("npm ci", "echo 'a; npm ci'"))
        lines = (json.dumps(event).encode() for event in events)
        return [subprocess.run([sys.executable, path], input=each).returncode for each in lines]

    assert refused() == [2, 2]
    apply(home / "shop", repaired(entry(home / "shop")))
    assert refused() == [2, 0]


def test_an_edited_hook_is_left_alone(home):
    path = install(home / "shop", "guard.py", ".claude/hooks/a.py")
    write(path, path.read_text() + "# mine\n")
    assert repaired(entry(home / "shop")) is None
