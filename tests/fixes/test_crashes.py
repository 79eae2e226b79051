"""Real processes, killed at each step that touches the disk, and run side by side."""

import itertools
import os
import shutil
import signal
import subprocess
import sys

import pytest

from tests.fixes.cases import apply, entry, hook, note, snapshot, undo
from tests.helpers import REPOSITORY, write
from unreflected_daemon.agents.changes import Change
from unreflected_daemon.fixes.ledger import ledger_path, load_ledger

# Forks once for each line of input, so that the imports are paid for once.
_KILLER = """
import os, pathlib, signal, sys
import filelock
from tests.fixes.test_crashes import ACTIONS

def die_at(step):
    def audit(event, arguments):
        nonlocal step
        writes = event == "open" and arguments[2] & os.O_CREAT
        if writes or event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod"):
            step -= 1
            if step < 0:
                os.kill(os.getpid(), signal.SIGKILL)
    sys.addaudithook(audit)

for line in sys.stdin:
    if (pid := os.fork()) == 0:
        die_at(int(line))
        ACTIONS[sys.argv[1]](pathlib.Path(sys.argv[2]))
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)
"""
_WORKER = """
import pathlib, sys
from tests.fixes.cases import apply, note
project = pathlib.Path(sys.argv[1])
sys.stdin.read()
for n in range(5):
    apply(project, note(project, f"- Rule {sys.argv[2]}{n}."), f"{sys.argv[2]}{n}")
    apply(project, note(project, "- Shared."), "shared")
"""


def _removal(project):
    path = str(project / "AGENTS.md")
    return Change(path=path, section=None, draft="", action="remove", old="Old.", line=3)


def _apply(project):
    fix = hook(project)
    changes = (*note(project).changes, _removal(project), *fix.changes)
    apply(project, type(fix)(artifact="hook", changes=changes, why=""))


ACTIONS = {"apply": _apply, "undo": undo}


def _python(code, *arguments):
    return subprocess.Popen(
        [sys.executable, "-c", code, *map(str, arguments)],
        cwd=REPOSITORY,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def _reset(project):
    for folder in (project, os.path.dirname(ledger_path())):
        shutil.rmtree(folder, ignore_errors=True)
    write(project / "CLAUDE.md", "# App\r\n\r\n## Testing\r\n- One.")
    write(project / "AGENTS.md", "# App\n\nOld.\n")


@pytest.mark.parametrize("recovery", ACTIONS)
@pytest.mark.parametrize("killed", ACTIONS)
def test_a_killed_run_can_be_completed_or_undone(project, killed, recovery):
    _reset(project)
    states = {"undo": snapshot(project)}
    _apply(project)
    states["apply"] = snapshot(project)
    half_done = 0
    with _python(_KILLER, killed, project) as killer:
        for step in itertools.count():
            _reset(project)
            if killed == "undo":
                _apply(project)
            print(step, file=killer.stdin, flush=True)
            code = int(killer.stdout.readline())
            left = snapshot(project)
            half_done += left not in states.values()
            for name, state in states["apply"].items():
                assert left.get(name) in (state, states["undo"].get(name))
            if ".claude/settings.json" in left:
                assert ".claude/hooks/guard.sh" in left
            ACTIONS[recovery](project)
            assert snapshot(project) == states[recovery]
            assert [one.unfinished for one in entry(project).attempts] in ([], [None])
            undo(project)
            assert snapshot(project) == states["undo"]
            assert not [n for n in os.listdir(os.path.dirname(ledger_path())) if ".tmp" in n]
            if code == 0:
                break
            assert code == -signal.SIGKILL
    assert half_done >= 3


def test_concurrent_runs_lose_and_repeat_nothing(project):
    workers = [_python(_WORKER, project, name) for name in "abcd"]
    for worker in workers:
        worker.stdin.close()
    for worker in workers:
        with worker:
            assert worker.wait() == 0
    rules = [line for line in (project / "CLAUDE.md").read_text().splitlines() if line[:1] == "-"]
    assert len(rules) == len(set(rules)) == len(load_ledger()) == 21
    for one in load_ledger():
        undo(project, one.id)
    assert snapshot(project) == {}
