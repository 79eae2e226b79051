"""`unreflected history`, from transcripts on disk to each kind of output."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pexpect
import pytest

from tests.helpers import UNREFLECTED, configure, write
from tests.platforms import not_on_macos
from tests.sessions.transcripts import Transcript


def transcript(project, number):
    """A session in which one command fails and another works."""
    turns = [("user", f"Add feature {number}")]
    for command, output, failed in (
        ("pytest -q", "Exit code 127\nbash: pytest: command not found", True),
        ("uv run pytest -q", "4 passed", False),
    ):
        name = f"call-{number}-{len(turns)}"
        call = {"type": "tool_use", "id": name, "name": "Bash", "input": {"command": command}}
        result = {"type": "tool_result", "tool_use_id": name, "content": output, "is_error": failed}
        turns += [("assistant", [call]), ("user", [result])]
    records = (
        {
            "type": role,
            "uuid": f"{number}-{turn}",
            "sessionId": f"session-{number}",
            "cwd": str(project),
            "timestamp": f"2026-03-0{number}T10:0{turn}:00Z",
            "message": {"role": role, "content": content},
        }
        for turn, (role, content) in enumerate(turns)
    )
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.fixture
def store(home, monkeypatch):
    """The folder of four transcripts of the project that is the working directory."""
    project = write(home / "my app/CLAUDE.md", "# App\n").parent
    folder = home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project))
    for number in range(1, 5):
        write(folder / f"session-{number}.jsonl", transcript(project, number))
    monkeypatch.chdir(project)
    return folder


def test_json_and_text_agree_and_warn_once(unreflected, store):
    configure("rots = []")
    result = unreflected("history", "--json", "--ask", "the last 3 sessions")
    document = json.loads(result.out)
    finding = document["findings"][0]
    assert (document["version"], document["scope"]["sessions"]) == (1, 3)
    assert (len(finding["sessions"]), finding["earlier_sessions"]) == (3, 1)
    assert (len(document["warnings"]), result.err.count("rots")) == (1, 1)
    text = unreflected("history", "--last", 3).out
    assert f"1. [Recurring] {finding['title']} (3/3 sessions)" in text
    assert "\x1b" not in text


@pytest.mark.parametrize("how", ["inside", "elsewhere", "all", "source"])
def test_the_printed_command_applies_the_fix(unreflected, store, home, monkeypatch, how):
    project = Path.cwd()
    monkeypatch.chdir(project if how == "inside" else home)
    options = {"inside": [], "elsewhere": [project], "all": ["--all"]}.get(how)
    if options is None:
        options = ["--source", store.rename(home / "exported sessions")]
    command = re.search("Apply: unreflected (.*)", unreflected("history", *options).out)[1]
    subprocess.run(f"{shlex.join(UNREFLECTED)} {command} --yes", shell=True, check=True)
    assert "uv run pytest" in "".join(path.read_text() for path in project.glob("*.md"))


@pytest.mark.parametrize(
    ("name", "options", "mark"),
    [
        ("r.HTML", [], "<!doctype html>"),
        ("r.md", [], "# Session history"),
        ("r.json", [], '"version": 1'),
        ("r", [], "── Scope"),
        ("r.txt", ["--format", "markdown"], "# Session history"),
    ],
)
def test_files_are_private_and_named_for_their_format(unreflected, store, name, options, mark):
    path = write(name, "older")
    result = unreflected("history", "-o", name, *options)
    assert (result.code, result.out) == (0, "")
    assert mark in path.read_text()
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_folder_above_the_repository_is_warned_of(unreflected, home):
    project = write(home / "src/app/.git/HEAD", "ref: refs/heads/main\n").parent.parent
    write(home / ".claude/projects/app/session-1.jsonl", transcript(project, 1))
    assert "repositories below it" in unreflected("history", home / "src").err
    assert not unreflected("history", project).err


def test_a_pipe_is_written_to_and_not_replaced(unreflected, store):
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    unreflected("history", "-o", "pipe")
    assert b"recurring pattern" in os.read(reader, 80)
    os.close(reader)


@not_on_macos("there is always a browser, and it would really open")
def test_open_hands_a_cached_page_to_the_browser(store, home):
    browser = write(home / "browser", f'#!/bin/sh\nprintf %s "$1" > {home}/opened\n')
    browser.chmod(0o700)
    command = [*UNREFLECTED, "history", "--open"]
    subprocess.run(command, env=os.environ | {"BROWSER": str(browser)}, check=True)
    [page] = home.glob(".cache/unreflected/reports/*.html")
    assert (home / "opened").read_text() == page.as_uri()
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert f"{page}: no browser" in done.stderr


@pytest.mark.parametrize("form", ["text", "markdown", "json", "html"])
def test_no_history_is_said_and_is_no_error(unreflected, form):
    result = unreflected("history", "--format", form)
    assert result.code == 0
    assert "No session history found" in result.out
    assert "Recurring Patterns" not in result.out


def test_a_trend_and_an_empty_scope(unreflected, store):
    assert "came up in 4 of 4 sessions" in unreflected("history", "--about", "pytest").out
    shown = unreflected("history", "--about", "kafka").out
    assert shown.startswith("No session is in this scope")
    assert "--scope all" in shown


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--until", "soon"], "--until: 'soon' is not a duration"),
        (["--since", "2d", "--until", "3d"], "is not after --since"),
        (["--since", "whenever"], "not a duration or a date"),
        (["--source", "absent"], "absent: No such file"),
        (["-o", "absent/r.html"], "absent/r.html: No such file"),
        (["-o", "."], "Is a directory"),
        (["--source", "CLAUDE.md", "-o", "CLAUDE.md"], "being read"),
        ([".", "--all"], "not allowed with"),
    ],
)
def test_bad_usage_names_the_cause(unreflected, store, options, message):
    result = unreflected("history", *options)
    assert result.code == 2
    assert message in result.err


def test_a_model_is_optional_and_its_failure_changes_nothing(unreflected, store):
    configure(f"[model]\ncommand = {json.dumps([sys.executable, '-c', 'exit(1)'])}")
    assert "CAUSE:" in unreflected("history", "--show-prompt").out
    plain = json.loads(unreflected("history", "--json", "--no-model").out)
    failed = json.loads(unreflected("history", "--json").out)
    assert (len(plain["warnings"]), len(failed["warnings"])) == (0, 1)
    assert plain["findings"] == failed["findings"]


def test_text_loads_no_heavy_library(store):
    command = [sys.executable, "-X", "importtime", *UNREFLECTED[1:], "history"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "report.text" in imported
    assert not re.search(r"\| +(jinja2|watchdog|desktop_notifier)$", imported, re.MULTILINE)


def on_a_terminal(*options):
    return pexpect.spawn(UNREFLECTED[0], [*UNREFLECTED[1:], "history", *options], encoding="utf-8")


def test_the_full_report_goes_through_the_pager(store, home, monkeypatch):
    monkeypatch.setenv("PAGER", f"dd of={home}/paged")
    on_a_terminal("--full").expect(pexpect.EOF)
    assert "Self-Criticism" in (home / "paged").read_text()
    monkeypatch.setenv("PAGER", "no-such-pager")
    on_a_terminal("--full").expect("Self-Criticism")


def test_one_finding_is_shown_and_its_story_quotes_the_error_once(unreflected, store):
    first = json.loads(unreflected("history", "--json").out)["findings"][0]
    shown = unreflected("history", "--show", first["id"]).out
    assert shown.startswith(f"[Recurring] {first['title']}") and shown.count("Root cause") == 1
    assert first["what_happened"].count(" gave `") == 1
    assert first["what_happened"].count("failed the same way") == 2
    assert "no open finding has the id 'ffffff'" in unreflected("history", "--show", "ffffff").err


@pytest.mark.parametrize("form", ["text", "markdown", "json", "html"])
def test_a_source_that_is_not_understood_opens_the_report(unreflected, home, form):
    odd = write(home / "x/odd.jsonl", '{"new": "format"}\n')
    shown = unreflected("history", "--source", odd.parent, "--format", form).out
    assert 0 < shown.index("odd.jsonl: is not") < shown.index("History was found")


def test_a_terminal_gets_colour_and_the_offer(store):
    child = on_a_terminal()
    child.expect(r"\x1b\[1m\d recurring pattern")
    child.expect(r"Go through \d proposed fix")
    assert child.before.count("\n") < 22
    child.sendline("n")
    child.expect("unreflected fix apply")
    child.expect(pexpect.EOF)
    assert child.wait() == 0
    assert Path("CLAUDE.md").read_text() == "# App\n"


def test_a_slash_command_that_does_not_exist_gets_a_skill(unreflected, home):
    for day in (1, 2):
        session = Transcript(f"s{day}", home, days_ago=day).says("Unknown slash command: ship")
        session.says(["roll it out", "publish it"][day - 1]).runs("make release", "done").save()
    (finding,) = json.loads(unreflected("history", "--json").out)["findings"]
    assert finding["title"] == "The `ship` skill does not exist"
    assert "make release" in finding["fix"]["changes"][0]["draft"]
