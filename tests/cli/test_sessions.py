import io
import json
import sys
from datetime import timedelta

import pytest
from freezegun import freeze_time

from tests.helpers import write
from tests.sessions.transcripts import PROJECT, Transcript
from unreflected_daemon.cli.progress import progress_bar


def test_the_json_listing(unreflected):
    with freeze_time("2026-03-02 10:00"):
        Transcript().works().save()
    result = unreflected("sessions", PROJECT, "--json")
    session = {
        "id": "one",
        "agent": "claude",
        "project": PROJECT,
        "title": "add a test",
        "started_at": "2026-03-01T10:00:10+00:00",
        "ended_at": "2026-03-01T10:00:40+00:00",
        "automated": False,
        "user_messages": 1,
        "tool_calls": 1,
        "tool_errors": 1,
        "tools": {"Bash": 1},
    }
    assert json.loads(result.out) == {"version": 1, "sessions": [session], "warnings": []}
    assert (result.code, result.err) == (0, "")


def test_each_listed_id_can_be_shown_from_anywhere(unreflected):
    for day, end in enumerate("ab"):
        Transcript(f"0123456789-{end}-long-ending", days_ago=day + 1).works(f"task {end}").save()
    listed = [line.split()[0] for line in unreflected("sessions", "--all").out.split("\n")[1:3]]
    assert [unreflected("sessions", "--show", each).out[:6] for each in listed] == [
        "task a",
        "task b",
    ]
    assert "2 ids start with" in unreflected("sessions", "--show", "0123").err


def test_show_tells_the_story(unreflected):
    transcript = Transcript().works().calls("Skill", {"skill": "review"})
    transcript.clock += timedelta(hours=3)
    transcript.says("again").runs("make test").save()
    out = unreflected("sessions", "--show", "one").out
    for told in ("Bash ×2, Skill", "skill review", "2 bursts", "2 attempts, then it worked"):
        assert told in out
    steps = ["you: add a test", "Bash (failed) make test", "✗ error: no rule", "idle for 3 hours"]
    assert sorted(steps, key=out.index) == steps
    (story,) = json.loads(unreflected("sessions", "--show", "one", "--json").out)["sessions"]
    assert (story["events"][1]["outcome"], story["retries"][0]["attempts"]) == ("failed", 2)


def test_transcript_text_cannot_drive_the_terminal(unreflected):
    Transcript().says("a\x1b]0;x\x07\u202e").calls("T\x1b[2J", {}, "\x9b1m", True).save()
    for arguments in (["--all"], ["--show", "one"]):
        assert unreflected("sessions", *arguments).out.replace("\n", "").isprintable()


def test_no_history_is_not_an_error(unreflected):
    result = unreflected("sessions")
    assert (result.code, result.out.startswith("No session history found")) == (0, True)
    assert json.loads(unreflected("sessions", "--json").out)["sessions"] == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--source", "absent"], "absent: No such file"),
        (["--source", "notes.txt"], "is not a transcript"),
        (["--show", "nope"], "no session has the id"),
        (["app", "--all"], "not both"),
    ],
)
def test_unusable_input_exits_2(unreflected, arguments, cause):
    write("notes.txt", "shopping list")
    result = unreflected("sessions", *arguments)
    assert (result.code, cause in result.err) == (2, True)


@pytest.mark.parametrize("terminal", [True, False])
def test_the_progress_bar_appears_only_on_a_terminal_and_for_slow_work(monkeypatch, terminal):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", stream)
    with freeze_time() as clock, progress_bar("Reading") as progress:
        progress(1, 4)
        assert stream.getvalue() == ""
        clock.tick(2)
        progress(2, 4)
    assert ("50%" in stream.getvalue()) == terminal


@pytest.mark.parametrize("command", ["sessions", "history"])
def test_a_repeated_source_reads_each_once(unreflected, home, command):
    first, second = (Transcript(name).works(name).save(home / name) for name in ("a", "b"))
    given = [word for path in (first, second, home / "a") for word in ("--source", str(path))]
    shown = json.loads(unreflected(command, *given, "--json").out)
    assert (shown["scope"]["available"] if command == "history" else len(shown["sessions"])) == 2
