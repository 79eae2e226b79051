"""`recall`, its hook and `fix list`, as whole processes on stored transcripts."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.helpers import REPOSITORY, UNREFLECTED, configure, wait_for, write
from tests.sessions.transcripts import Transcript
from unreflected_daemon.recall import table
from unreflected_daemon.support import paths

ERROR = "Exit code 127\nbash: line 1: mvn: command not found"
HOOK = ["-P", "-m", "unreflected_daemon.cli", "hook", "claude", "--recall"]


def cure(app, day, hint=None):
    transcript = Transcript(f"day{day}", app, days_ago=20 - day).says(f"Do task {day}")
    transcript.runs("mvn test", ERROR, True)
    if hint:
        context = {"type": "hook_additional_context", "content": [hint]}
        transcript.add("attachment", attachment=context)
    return transcript.runs("./mvnw test", "BUILD SUCCESS").replies().save()


def stamp(app, age=0):
    """Says when the hook last started a refresh."""
    path = write(f"{table.path_of(str(app))}.refreshed")
    os.utime(path, (time.time() - age,) * 2)
    return path


@pytest.fixture
def app(home, unreflected):
    app = home / "app"
    write(app / ".git/config")
    for day in range(3):
        cure(app, day)
    unreflected("history", app)
    stamp(app)
    return app


def run(command, text):
    data = text if isinstance(text, bytes) else text.encode()
    done = subprocess.run(command, input=data, capture_output=True, timeout=30)
    assert done.returncode == 0
    return done


def recall(app, *options, output=ERROR):
    return run([*UNREFLECTED, "recall", "mvn verify", "--project", app, *options], output).stdout


def hints(app):
    return json.loads(recall(app, "--json"))["hints"]


def event(app, **fields):
    usual = {"session_id": "s", "cwd": str(app), "hook_event_name": "PostToolUseFailure"}
    return json.dumps(usual | {"tool_input": {"command": "mvn test"}, "error": ERROR} | fields)


def hook(text):
    done = run([sys.executable, *HOOK], text)
    assert not done.stderr
    return done.stdout and json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]


def test_it_says_what_worked_how_often_and_how_lately(app, unreflected):
    (hint,) = hints(app)
    (finding,) = json.loads(unreflected("history", app, "--json").out)["findings"]
    assert (hint["id"], hint["try"], hint["sessions"]) == (finding["id"], "./mvnw verify", 3)
    assert re.fullmatch(
        rf"\[unreflected hint\] \({hint['id']}\) Try `./mvnw verify` instead: .* in 3 earlier"
        r" sessions, last on [\d-]{10}\.\n",
        recall(app, output=b"\xff\0noise\n" * 50_000 + ERROR.encode()).decode(),
    )
    assert recall(app, output="BUILD FAILURE") == recall(app.parent / "other") == b""


def test_output_that_powershell_saved_is_understood(app):
    assert b"./mvnw verify" in recall(app, output=ERROR.encode("utf-16"))


def test_the_hook_speaks_once_to_each_session_and_subagent(app):
    assert "./mvnw test" in hook(event(app))
    assert not hook(event(app))
    assert hook(event(app, agent_id="a"))
    piped = {"error": None, "tool_response": {"stdout": ERROR, "stderr": ""}}
    assert hook(event(app, session_id="t", **piped))


def test_a_worktree_has_the_cures_of_its_project(app, home):
    write(home / "tree/.git", f"gitdir: {app}/.git/worktrees/tree\n")
    assert hook(event(home / "tree"))


def test_a_silent_hook_imports_nothing_heavy(app):
    done = run([sys.executable, "-X", "importtime", *HOOK], event(app, error="BUILD FAILURE"))
    imported = set(re.findall(r"\| +(\S+)$", done.stderr.decode(), re.MULTILINE))
    assert "unreflected_daemon.recall.signs" in imported
    assert imported.isdisjoint({"msgspec", "sqlite3", "subprocess", "tree_sitter", "tomllib"})


def test_odd_input_gets_silence(app):
    odd = [event(app, cwd=3), event(app, tool_input="x"), event(app, error=[1]), "", "[]"]
    for text in [*odd, b"\xff{}", "[" * 100_000 + "}", event(app, error=ERROR + "x" * 5_000_000)]:
        assert not hook(text)


@pytest.mark.parametrize(
    "change", [{"version": 2}, {"remedies": [{"ids": 1}]}, {"project": "/other"}, {"revision": 1}]
)
def test_a_newer_or_damaged_table_gets_silence(app, change):
    path = Path(table.path_of(str(app)))
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    assert not hook(event(app)) and not hints(app)


def test_the_first_version_of_the_table_is_read(home):
    sample = json.loads((REPOSITORY / "tests/compatibility/version_2/cache/hints.json").read_text())
    write(table.path_of(str(home / "app")), json.dumps(sample | {"project": str(home / "app")}))
    assert [hint["try"] for hint in hints(home / "app")] == ["./mvnw verify"]


def test_a_dismissal_and_its_undoing_take_effect_at_once(app, unreflected):
    (hint,) = hints(app)
    unreflected("fix", "dismiss", hint["id"], "--project", app)
    assert not hints(app)
    unreflected("fix", "undo", hint["id"], "--project", app)
    assert hints(app)
    write(paths.ledger_file(), "{")
    assert not hook(event(app))


def test_an_excluded_or_forgotten_project_has_no_hints(app, unreflected):
    configure('[sessions]\nexclude = ["~/app"]')
    assert not hints(app)
    configure("")
    assert hints(app)
    unreflected("forget", app)
    assert not os.path.exists(paths.hints_dir())


def test_cures_do_not_outlast_their_digests(app, home, unreflected):
    configure('[sessions]\nkeep = "1s"')
    os.utime(table.path_of(str(app)), (time.time() - 3600,) * 2)
    assert hints(app)
    os.utime(table.path_of(str(app)), (time.time() - 90_000,) * 2)
    assert not hints(app)
    shutil.rmtree(home / ".claude/projects")
    unreflected("sessions", app)
    assert not table.exists(str(app))


@pytest.mark.parametrize(("tool_input", "interval"), [({}, 60), ({"command": "ls"}, 900)])
def test_the_hook_has_cures_refreshed_but_not_too_often(app, tool_input, interval):
    cure(app, 3)
    before = stamp(app, interval - 20).stat().st_mtime
    hook(event(app, tool_input=tool_input))
    assert os.path.getmtime(f"{table.path_of(str(app))}.refreshed") == before
    stamp(app, interval + 1)
    hook(event(app, tool_input=tool_input))
    wait_for(lambda: [each["sessions"] for each in table.load(str(app))["remedies"]] == [4])


def test_fix_list_counts_hints_and_offers_the_needed_one_as_a_rule(app, unreflected):
    def listed():
        (hint,) = json.loads(unreflected("fix", "list", "--json", "--project", app).out)["hints"]
        return hint["given"], hint["succeeded"], hint["offered"]

    (hint,) = hints(app)
    for day in (3, 4):
        cure(app, day, hint["text"])
    assert listed() == (2, 2, False)
    cure(app, 5, hint["text"])
    text = unreflected("fix", "list", "--project", app).out
    assert "3 hints given, 3 followed by success" in text and f"fix apply {hint['id']}" in text
    unreflected("fix", "apply", hint["id"], "--yes", "--project", app)
    assert listed() == (3, 3, False)
