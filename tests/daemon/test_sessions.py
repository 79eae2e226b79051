"""The real daemon and its child, on agents' stores."""

import json
import os
import signal
import sys
import time
from pathlib import Path

import psutil
import pytest

from tests.cli.fix_workspace import (
    FAILING,
    PASSING,
    add_logs,
    add_sessions,
    make_project,
    store_of,
    transcript,
)
from tests.cli.proposing import answer, nagged, proposal
from tests.helpers import configure, wait_for, write
from tests.watching import AT_ONCE
from unreflected_daemon.daemon.surveying import child, source
from unreflected_daemon.daemon.watching.watcher import Watcher
from unreflected_daemon.fixes.ledger import ledger_path
from unreflected_daemon.support.config import Config
from unreflected_daemon.support.times import DAY

NEW = "A new problem, and a fix for it"


def settled(project):
    """Its transcripts went quiet long ago, so the daemon's first count has them."""
    for path in store_of(project).iterdir():
        os.utime(path, (1e9, 1e9))
    return project


@pytest.fixture
def app(home):
    configure(AT_ONCE)
    return settled(make_project(home))


def counts(sessions, findings):
    wanted = {"unreviewed_sessions": sessions, "open_findings": findings}
    return lambda now: wanted.items() <= now["totals"].items()


def news(status):
    return (status["nudge"]["news"] or {}).get("title")


def test_the_status_follows_every_command(app, start_daemon, unreflected):
    daemon = start_daemon()
    assert [(each["path"], each["logs"]) for each in daemon.status()["projects"]] == [(str(app), 0)]
    assert counts(0, 1)(daemon.status())
    configure('[nudge]\nsettle = "1d"')  # so that only the commands can be the cause
    wait_for(lambda: "reloaded" in daemon.log())
    backlog = json.loads(unreflected("reflect", app, "--json").out)
    name, session = backlog["findings"][0]["id"], backlog["findings"][0]["sessions"][0]
    for command, sessions, findings in (
        (["mark", "--session", session, "--undo"], 1, 1),
        (["mark", "--session", session], 0, 1),
        (["fix", "dismiss", name], 0, 0),
        (["fix", "undo", name], 0, 1),
        (["fix", "apply", name, "--yes"], 0, 0),
        (["fix", "undo", name], 0, 1),
        (["forget", app], 0, 0),
    ):
        assert unreflected(*command).code == 0
        daemon.wait(counts(sessions, findings), str(command))
    assert daemon.status()["projects"] == []


def test_lessons_count_as_they_do_in_reflect(app, home, start_daemon, unreflected):
    add_logs(app)
    (home / "link").symlink_to(app)
    daemon = start_daemon(home / "link")
    offered = len(json.loads(unreflected("reflect", app, "--json").out)["findings"])
    (project,) = daemon.status()["projects"]
    assert project["open_findings"] == offered > 1
    unreflected("mark", "--all", "--project", app)
    daemon.wait(counts(0, 1))


def test_a_first_store_and_a_file_that_is_held_open_are_noticed(home, start_daemon, unreflected):
    configure(AT_ONCE)
    daemon = start_daemon()
    path = transcript(store_of(home / "app"), home / "app", time.time(), PASSING, PASSING)
    *start, call, result = path.read_text().splitlines(keepends=True)
    with path.open("w") as file:
        print(*start, sep="", end="", file=file, flush=True)
        daemon.wait(counts(1, 0))
        unreflected("mark", "--session", path.stem)
        daemon.wait(counts(0, 0))
        print(call, result, sep="", end="", file=file, flush=True)
        daemon.wait(counts(1, 0))


def test_a_session_counts_once_its_agent_has_ended(app, home, start_daemon):
    daemon = start_daemon()
    path = transcript(store_of(app), app, time.time() + 1, PASSING)
    record = json.dumps({"pid": os.getpid(), "sessionId": path.stem})
    running = write(home / ".claude/sessions/1.json", record)
    add_sessions(app, 1, PASSING)
    daemon.wait(counts(1, 1))
    running.unlink()
    daemon.wait(counts(2, 1))


def test_a_long_history_gets_one_nudge_and_only_a_new_problem_another(
    app, home, desktop, start_daemon, unreflected
):
    settled(make_project(home, "other"))
    daemon = start_daemon()
    desktop.wait_until_displayed()
    daemon.wait(lambda now: not news(now))
    daemon.stop()
    daemon = start_daemon()
    assert daemon.status()["nudge"]["held"] is news(daemon.status()) is None
    assert "Run: " not in unreflected("status").out

    unreflected("snooze", "forever")
    add_sessions(app, 1, FAILING, PASSING)
    assert not news(daemon.wait(counts(1, 2)))

    third = home / "third"
    (third / ".git").mkdir(parents=True)
    add_sessions(third, 3, FAILING, PASSING)
    assert news(daemon.wait(counts(4, 3))) == NEW
    shown = unreflected("status").out
    assert f"│ {NEW}" in shown and "│ Fix: CLAUDE.local.md + " in shown
    unreflected("snooze", "--off")
    daemon.wait(lambda now: not news(now))
    add_sessions(third, 1, FAILING, PASSING)
    assert not news(daemon.wait(counts(5, 3)))

    for session in json.loads(unreflected("reflect", third, "--json").out)["sessions"]:
        unreflected("mark", "--session", session)
    daemon.wait(counts(1, 3))
    desktop.wait_until_displayed(0)
    assert daemon.log().count("nudged: ") == 2


def test_a_rule_that_starts_to_do_harm_is_told_once(home, start_daemon, unreflected):
    configure(AT_ONCE)
    project = home / "app"
    (project / ".git").mkdir(parents=True)
    write(project / "CLAUDE.md", "- Test with `python -m pytest`.\n")
    unreflected("snooze", "forever")
    daemon = start_daemon()
    add_sessions(project, 3, FAILING, PASSING)
    assert news(daemon.wait(counts(3, 1))) == "A rule has started to do harm"
    shown = unreflected("status").out
    assert "Test with `python -m pytest`" in shown and "unreflected rules" in shown
    assert shown.count("(3 sessions)") == 1


def test_an_upgrade_does_not_announce_old_problems_again(home, start_daemon, unreflected):
    configure(AT_ONCE)
    daemon = start_daemon()
    add_sessions(home / "app", 3, FAILING, PASSING)
    assert news(daemon.wait(counts(3, 1))) == NEW
    daemon.stop()
    (cache,) = home.rglob("survey.json")
    survey = json.loads(cache.read_text())
    old = {"stamp": "0", "problems": [{"id": "0ld1d0", "title": "", "steps": 1, "sessions": []}]}
    cache.write_text(json.dumps({"version": 1, "projects": dict.fromkeys(survey["projects"], old)}))
    add_sessions(home / "app", 1, FAILING, PASSING)
    assert news(start_daemon().wait(counts(4, 1))) is None


def test_what_is_switched_off_or_excluded_is_not_read(app, home, start_daemon):
    configure('[sessions]\nenabled = false\n[mood]\nprojects = ["app"]')
    daemon = start_daemon()
    assert daemon.status()["daemon"]["sessions"] == "off"
    assert not psutil.Process(daemon.process.pid).children()
    assert not (home / ".local/share/unreflected").exists()
    configure(AT_ONCE)
    daemon.wait(counts(0, 1))
    assert list(home.glob(".cache/unreflected/nudged/*.html"))
    configure(f'{AT_ONCE}[sessions]\nexclude = ["app"]')
    assert daemon.wait(counts(0, 0))["projects"] == []
    assert not list(home.glob(".cache/unreflected/nudged/*.html"))
    configure("[sessions]\nenabled = false")
    daemon.wait(counts(None, None))


def test_a_reflection_is_kept_fresh_as_sessions_come_and_age(home, start_daemon):
    app, reflection = home / "app", home / "app/memory/context/reflection.md"
    app.mkdir()
    configure(f'{AT_ONCE}[mood]\nprojects = ["app", "gone"]')
    daemon = start_daemon()
    assert [w["path"] for w in daemon.status()["warnings"] if w["code"] == "mood_failed"] == [
        str(home / "gone")
    ]

    def narrative():
        return reflection.read_text().split("---")[-1].strip()

    assert not narrative()
    transcript(store_of(app), app, time.time() - 7 * DAY + 10, PASSING)
    wait_for(narrative, "a narrative")
    wait_for(lambda: not narrative(), "the session to leave the window")


def test_a_broken_ledger_is_reported_until_it_is_repaired(app, start_daemon):
    ledger = write(ledger_path(), "{")
    daemon = start_daemon()
    assert "fixes.json" in str(daemon.wait_for_warning("sessions_failed")["warnings"])
    ledger.unlink()
    assert daemon.wait(counts(0, 1))["daemon"]["sessions"] == "ok"


def test_the_child_has_low_priority_and_ends_with_the_daemon(app, home, start_daemon):
    model = write(home / "model.py", "import os, sys\nopen(sys.argv[1]).read()")
    os.mkfifo(gate := home / "gate")
    command = json.dumps([sys.executable, str(model), str(gate)])
    configure(f'{AT_ONCE}[mood]\nprojects = ["app"]\n[model]\ncommand = {command}')
    daemon = start_daemon(counted=False)
    with gate.open("w"):  # the model has been asked, so the child is waiting
        (worker,) = psutil.Process(daemon.process.pid).children()
        assert worker.nice() == min(os.nice(0) + 10, 19)
        daemon.stop(signal.SIGKILL)
        wait_for(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)


@pytest.mark.parametrize(
    ("script", "said"),
    [("import time; time.sleep(60)", "took more than"), ("raise SystemExit('Boom')", "Boom")],
)
def test_a_child_that_hangs_or_fails_is_tried_ever_less_often(monkeypatch, script, said):
    monkeypatch.setattr(child, "COMMAND", (sys.executable, "-c", script))
    monkeypatch.setattr(child, "TIME_LIMIT", 0.05 if "sleep" in script else 60)
    monkeypatch.setattr(source, "_FIRST_RETRY", 0.1)
    sessions, watcher, failed_at = source.SessionSource(), Watcher(lambda: None), []
    status = {"projects": [], "daemon": {}, "warnings": []}
    sessions.start(watcher, Config())
    sessions.describe(status)
    for _ in range(4):
        wait_for(sessions.update, "a failure")
        failed_at.append(time.monotonic())
    watcher.close()
    sessions.describe(status)
    assert said in status["warnings"][0]["message"]
    assert failed_at[3] - failed_at[2] >= 0.39
    assert not [each for each in psutil.Process().children() if script in each.cmdline()]


def test_the_daemon_loads_no_analysis_while_it_runs(app, start_daemon):
    maps = Path(f"/proc/{start_daemon().process.pid}/maps")
    if not maps.exists():
        pytest.skip("needs /proc")
    assert "msgspec" not in maps.read_text() and "_sqlite3" not in maps.read_text()


def test_a_models_finding_reaches_the_status(home, start_daemon, unreflected):
    configure(AT_ONCE)
    project, evidence = nagged(home)
    settled(project)
    daemon = start_daemon()
    file = write(home / "answer.json", answer(proposal(evidence)))
    assert unreflected("propose", file, "--project", project).code == 0
    daemon.wait(counts(0, 1))
