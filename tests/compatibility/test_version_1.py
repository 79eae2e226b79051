"""Today's code reads every file that the first release stored."""

import json
import math
import sys

from tests.builders import START, fails, runs, session
from tests.helpers import configure, write
from tests.sessions.transcripts import history, outcomes, typed
from unreflected_daemon.backlog.projects import count_project
from unreflected_daemon.daemon.nudging.memory import MemoryFile
from unreflected_daemon.daemon.nudging.snoozes import load_snoozes
from unreflected_daemon.fixes.ledger import load_ledger
from unreflected_daemon.fixes.model import Tally
from unreflected_daemon.sessions.forgotten import forgotten_projects
from unreflected_daemon.sessions.model import Primitive, Tokens
from unreflected_daemon.sessions.reviews import unreviewed
from unreflected_daemon.support.config import load_config
from unreflected_daemon.verify.matcher import has_hit, is_exposed


def test_settings(home):
    config = load_config()
    assert (config.roots, config.exclude) == ((f"{home}/dev", "/srv/projects"), ("archive",))
    assert config.nudge[:5] == (2, 30, 6 * 3600, None, (22 * 60, 8 * 60))
    assert config.sessions[:3] == (False, (f"{home}/private",), None)
    assert config.mood.projects == (f"{home}/app",)
    assert config.model[:5] == ("http://localhost:11434/v1", "small", "MODEL_KEY", (), 300)
    assert config.warnings == ()


def test_reflected_logs(home):
    for name in ("2026-03-01.md", "2026-03-02.md"):
        write(home / "app/memory/log" / name)
    assert count_project(str(home / "app")).unreflected == ("2026-03-02.md",)


def test_sessions_whose_transcripts_are_gone():
    found = history()
    assert ([each.id for each in found.summaries], found.warnings) == (
        ["second", "first", "third"],
        [],
    )
    first = found.load(found.summaries)[1]
    assert (first.agent, first.project, first.title) == ("claude", "/home/dev/app", "run the tests")
    assert (first.started_at, first.ended_at) == (START + 10, START + 120)
    assert first.tokens == Tokens(input=500, output=50)
    assert [type(event).__name__ for event in first.events[3:6]] == [
        "ToolCall",
        "Primitive",
        "Interrupt",
    ]
    assert first.events[-1].text == "Done."
    assert typed(first) == [("typed", "run the tests"), ("typed", "use make test")]
    assert outcomes(first)[::3] == [("pytest", "failed"), ("make test", "ok")]
    failure, edit = first.calls[:2]
    assert (failure.exit_code, failure.output, failure.line) == (
        127,
        "pytest: command not found",
        2,
    )
    assert edit.inputs == {"old": "pytest", "new": "uv run pytest"}


def test_reviews():
    """The first session was marked, and the third ended before the first run."""
    assert [each.id for each in unreviewed(history().summaries)] == ["second"]


def test_forgotten_projects(home):
    assert forgotten_projects() == [f"{home}/private"]


def test_the_fix_ledger(home):
    applied, undone, dismissed = entries = load_ledger()
    assert [(each.id, each.state) for each in entries] == [
        ("aaaaaa", "applied"),
        ("bbbbbb", "undone"),
        ("cccccc", "dismissed"),
    ]
    assert [(each.fix.artifact, each.applied_at, each.before) for each in applied.attempts] == [
        ("docs", START + 12 * 3600, Tally(3, 4)),
        ("hook", START + 18 * 3600, Tally(2, 2)),
    ]
    assert (undone.wordings, undone.undone_at) == (("Start the database first",), START + 60)
    assert (dismissed.project, dismissed.seen_in) == (None, (f"{home}/app", f"{home}/shop"))


def test_a_stored_matcher_means_what_it_meant():
    matcher = load_ledger()[0].matcher
    problem = fails("pytest -q", "pytest: not found")
    assert has_hit(matcher, session(problem))
    assert not has_hit(matcher, session(fails("pytest -q", "1 failed")))
    assert not has_hit(matcher, session(problem, Primitive(kind="skill", name="test")))
    assert is_exposed(matcher, session(runs("make test")))
    assert not is_exposed(matcher, session(runs("make lint")))


def test_old_fixes_can_be_undone(unreflected, home):
    app = home / "app"
    for _ in range(2):
        assert unreflected("fix", "undo", "aaaaaa", "--project", app).code == 0
    assert (app / "CLAUDE.md").read_text() == "# App\n\n## Testing\n\n- Keep tests fast.\n"
    assert (app / ".claude/settings.json").read_text() == '{\n  "hooks": {}\n}\n'
    assert not (app / ".claude/hooks").exists()


def test_an_old_setup_is_upgraded(unreflected, home):
    rows = unreflected("setup", "cursor").out.splitlines()
    assert [row.split()[1] for row in rows if row.startswith("updated")] == ["/log", "start"]
    (hook,) = json.loads((home / ".cursor/hooks.json").read_text())["hooks"]["sessionStart"]
    assert sys.executable in hook["command"]


def test_an_old_setup_is_removed(unreflected, home):
    assert unreflected("setup", "cursor", "--remove").code == 0
    assert [path.name for path in (home / ".cursor").iterdir()] == ["hooks.json"]
    assert json.loads((home / ".cursor/hooks.json").read_text()) == {"version": 1, "hooks": {}}


def test_snoozes(home):
    assert load_snoozes() == {"*": START + 50 * 3600, f"{home}/shop": math.inf}


def test_what_nudges_have_said(home):
    file = MemoryFile()
    assert (file.memory[:3], file.trouble) == (
        ({f"logs:{home}/app": ["2026-03-02.md"]}, START, 2),
        None,
    )


def test_an_upgraded_daemon_does_not_say_it_again(start_daemon, unreflected, home):
    write(home / "app/memory/log/2026-03-02.md")
    configure('[nudge]\nsettle = "0s"\nremind = "never"')
    unreflected("snooze", "--off")
    assert start_daemon(home / "app").wait_for_count(1)["nudge"]["held"] == "told"


def test_the_status(unreflected, home):
    assert unreflected("status", "--format", "short").out == "3\n"
    status = json.loads(unreflected("status", "--json").out)
    (project,) = status["projects"]
    assert (project["path"], project["unreflected"]) == (f"{home}/app", ["2026-03-02.md"])
    assert (project["unreviewed_sessions"], project["open_findings"]) == (1, 2)
    assert "1 unreflected log" in unreflected("status").out


def test_sessions_whose_transcripts_are_gone_can_be_searched(unreflected):
    hits = json.loads(unreflected("search", "--all", "--json", "pytest: command not found").out)
    assert ("first", 2) in [(hit["session"], hit["line"]) for hit in hits["hits"]]
