"""`reflect` and the offer that ends `history`, in a real pseudo-terminal."""

import contextlib
import json
import sys

import pytest

from tests.cli.fix_workspace import (
    FAILING,
    INSTRUCTIONS,
    LESSON,
    PASSING,
    add_logs,
    add_sessions,
    make_project,
)
from tests.fixes.cases import snapshot
from tests.helpers import UNREFLECTED, write
from unreflected_daemon.fixes.ledger import load_ledger
from unreflected_daemon.sessions.reviews import baseline

pexpect = pytest.importorskip("pexpect")
MENU = "(Enter: skip)? "


@pytest.fixture
def project(home, monkeypatch):
    folder = home / "app"
    write(folder / "CLAUDE.md", INSTRUCTIONS)
    add_logs(folder)
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PAGER", "cat")
    return folder


@contextlib.contextmanager
def terminal(*arguments, code=0):
    command = [*UNREFLECTED[1:], *map(str, arguments)]
    with pexpect.spawn(UNREFLECTED[0], command, encoding="utf-8", timeout=60) as child:
        yield child
        child.expect(pexpect.EOF)
    assert child.exitstatus == code, child.before


def answer(child, question, reply):
    """Returns what was shown before the question."""
    child.expect_exact(question)
    shown = child.before
    child.sendline(reply)
    return shown


def backlog(unreflected):
    return json.loads(unreflected("reflect", "--json").out)


def test_without_a_terminal_it_prints_and_changes_nothing(project, unreflected):
    before = snapshot(project)
    result = unreflected("reflect")
    assert result.code == 0 and f"+- {LESSON}" in result.out
    assert "(2 logs)" in result.out and "What happened" in result.out
    assert "2026-03-01.md:2" in result.out and "Speed up the login" in result.out
    document = backlog(unreflected)
    assert [len(document[key]) for key in ("logs", "findings", "open_problems")] == [2, 2, 1]
    assert (snapshot(project), load_ledger()) == (before, [])


def test_apply_dismiss_and_mark(project, unreflected):
    with terminal("reflect") as child:
        shown = answer(child, MENU, "what")
        assert "noted in 2 logs" in shown and f"+- {LESSON}" in shown
        assert "The answers are" in answer(child, MENU, "a")
        answer(child, "Go through this one?", "y")
        answer(child, MENU, "d")
        assert "Speed up the login" in answer(child, "Mark 2 logs as reflected?", "y")
    assert LESSON in (project / "CLAUDE.md").read_text()
    assert [entry.state for entry in load_ledger()] == ["applied", "dismissed"]
    assert "Nothing to reflect on" in unreflected("reflect").out


def test_a_diff_too_tall_for_the_screen_is_seen_whole_before_it_is_applied(
    home, project, monkeypatch
):
    draft = "".join(f"- Rule {number}.\n" for number in range(40))
    monkeypatch.setenv("EDITOR", f"cp {write(home / 'draft', draft)}")
    with terminal("reflect") as child:
        assert answer(child, MENU, "m").partition("1 of 1")[2].count("\n") < 24
        assert "Root cause" in answer(child, "Enter: go back", "")
        answer(child, MENU, "e")
        shown = answer(child, MENU, "a").partition("1 of 1")[2]
        assert shown.count("\n") < 24 and "noted in 2 logs" in shown and "Rule 39." not in shown
        assert "Rule 39." in answer(child, "Apply?", "y")
        answer(child, "Go through", "n")
        answer(child, "Mark", "n")
    assert draft in (project / "CLAUDE.md").read_text()


def test_enter_at_every_question_changes_nothing(project):
    before = snapshot(project)
    with terminal("reflect") as child:
        for question in (MENU, "Go through", "Mark 2 logs"):
            answer(child, question, "")
    assert (snapshot(project), load_ledger()) == (before, [])


def test_an_edited_draft_is_shown_again_and_applied(home, project, monkeypatch):
    editor = write(
        home / "my editor.py",
        "import pathlib, sys\n"
        "path = pathlib.Path(sys.argv[1])\n"
        "path.write_text('' if 'Launch' in path.read_text() else '- Launch the database.')\n",
    )
    monkeypatch.setenv("EDITOR", f'{sys.executable} "{editor}"')
    with terminal("reflect") as child:
        answer(child, MENU, "e")
        assert "+- Launch the database." in answer(child, MENU, "e")
        assert "is empty" in answer(child, MENU, "a")
        answer(child, "Go through", "n")
        answer(child, "Mark", "n")
    text = (project / "CLAUDE.md").read_text()
    assert "- Launch the database." in text and LESSON not in text


@pytest.mark.parametrize(("key", "code"), [("c", 130), ("d", 0)])
def test_stopping_keeps_the_answers_and_marks_nothing(project, unreflected, key, code):
    with terminal("reflect", code=code) as child:
        answer(child, MENU, "a")
        answer(child, "Go through", "y")
        child.expect_exact(MENU)
        child.sendcontrol(key)
        child.expect_exact("Your answers are saved")
    assert LESSON in (project / "CLAUDE.md").read_text()
    left = backlog(unreflected)
    assert (len(left["logs"]), len(left["findings"])) == (2, 1)


def test_logs_written_during_the_dialogue_stay_unreflected(project, unreflected):
    with terminal("reflect") as child:
        answer(child, MENU, "s")
        write(project / "memory/log/2026-03-02.md", "Rewritten.")
        write(project / "memory/log/2026-03-03.md", "New.")
        answer(child, "Go through", "n")
        answer(child, "Mark", "y")
    assert [path[-5:] for path in backlog(unreflected)["logs"]] == ["02.md", "03.md"]


def test_a_refused_fix_shows_its_draft_and_offers_no_apply(home, project, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    (project / "CLAUDE.md").rename(home / "outside.md")
    (project / "CLAUDE.md").symlink_to(home / "outside.md")
    with terminal("reflect") as child:
        shown = answer(child, MENU, "q")
    assert f"- {LESSON}" in shown and "cannot be applied" in shown and "[a]pply" not in shown


def test_a_log_cannot_drive_the_terminal(project, unreflected):
    write(
        project / "memory/log/\x1b[2J.md", "Gotcha: a \x1b]0;title\x07 in it\nTODO: \x1b[2J it all"
    )
    result = unreflected("reflect")
    assert "it all" in result.out and "\x1b" not in result.out + result.err


def test_sessions_are_reviewed(home, unreflected, monkeypatch):
    monkeypatch.chdir(project := make_project(home))
    baseline()
    add_sessions(project, 2, FAILING, PASSING)
    with terminal("reflect") as child:
        assert "command not found" in answer(child, MENU, "a")
        answer(child, "Mark 2 sessions as reviewed?", "y")
    assert [entry.state for entry in load_ledger()] == ["applied"]
    assert backlog(unreflected)["sessions"] == []


def test_history_ends_with_the_offer(home):
    with terminal("history", make_project(home)) as child:
        answer(child, "proposed fix", "y")
        answer(child, MENU, "a")
    assert [entry.state for entry in load_ledger()] == ["applied"]


@pytest.mark.parametrize("reply", ["y", "n"])
def test_fix_apply_asks_first(project, unreflected, reply):
    with terminal("fix", "apply", backlog(unreflected)["findings"][0]["id"]) as child:
        assert f"+- {LESSON}" in answer(child, "Apply? [y/N]", reply)
    assert (LESSON in (project / "CLAUDE.md").read_text()) == (reply == "y")
