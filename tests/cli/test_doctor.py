import contextlib
import json
import os
import re
import sys

import pytest

from tests.cli import fix_workspace
from tests.helpers import configure, write
from tests.platforms import not_on_macos
from tests.sessions.transcripts import Transcript
from tests.watching import STATE, make_project
from unreflected_daemon.agents.registry import AGENTS
from unreflected_daemon.backlog.status import blank_status, status_file
from unreflected_daemon.daemon import checks
from unreflected_daemon.daemon.instance import Instance
from unreflected_daemon.daemon.nudging import desktop as notifying
from unreflected_daemon.fixes.ledger import ledger_path
from unreflected_daemon.sessions.store import store_path
from unreflected_daemon.support import stored


def test_a_fresh_machine_has_no_problems_but_next_steps(unreflected):
    code, out, _ = unreflected("doctor")
    assert code == 0
    assert "unreflected service install" in out


@not_on_macos("osascript would really show the notification")
def test_each_finding_has_a_remedy(unreflected, dev):
    write(make_project(dev / "app") / STATE, "[")
    configure('roots = ["~/dev", "~/gone"]\nexclud = []')
    code, out, _ = unreflected("doctor", "--notify")
    assert code == 1
    for said in ("did you mean 'exclude'", STATE, "✗ Root ~/gone is missing", "✗ Notifications"):
        assert said in out
    lines = out.splitlines()
    assert all(
        lines[n + 1].startswith("  → ") for n, line in enumerate(lines) if line[:1] in ("!", "✗")
    )


def test_broken_settings_are_a_problem(unreflected):
    configure("roots = 1")
    code, out, _ = unreflected("doctor")
    assert code == 1
    assert "config.toml: roots: must be a list" in out


def test_only_notify_sends_a_notification(unreflected, desktop, start_daemon, dev):
    daemon = start_daemon(dev)
    assert f"✓ Daemon: pid {daemon.process.pid}, native" in unreflected("doctor").out
    code, out, _ = unreflected("doctor", "--notify")
    assert code == 0
    assert re.search(r"✓ Notifications: dunst \d.*, over D-Bus; a test was sent", out)
    assert "release" not in out
    assert [title for title, _ in desktop.read_all()] == ["unreflected"]


@pytest.mark.parametrize(("named", "shown"), [({}, "0.1.0"), ({"release": "0.0.1"}, "0.0.1")])
def test_a_daemon_of_another_release_is_noticed(unreflected, named, shown):
    running = {"pid": os.getpid(), "mode": "native", "watches": 1, **named}
    stored.save(status_file(), blank_status() | {"generated_at": "2026", "daemon": running})
    with contextlib.ExitStack() as stack:
        stack.callback(Instance().release)
        for command in ("doctor", "status"):
            assert f"daemon runs release {shown}, and this is" in unreflected(command).out
    assert "release" not in unreflected("status").out


def test_on_macos_it_names_the_app_to_allow(home, monkeypatch):
    import desktop_notifier.main
    from desktop_notifier.backends.dummy import DummyNotificationCenter

    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(desktop_notifier.main, "get_backend_class", lambda: DummyNotificationCenter)
    monkeypatch.setattr(notifying, "OSASCRIPT", str(write(home / "osascript")))
    back_end, permission = checks.notifications(send=False)
    assert "osascript" in back_end.text
    assert "allow Script Editor in System Settings" in permission.remedy


def test_counts_sessions_and_names_what_cannot_be_read(unreflected, home):
    Transcript().works().save()
    write(home / ".local/share/opencode/opencode.db", "not a database")
    code, out, _ = unreflected("doctor")
    assert code == 0
    for said in ("✓ Sessions of claude: 1 in ~/.claude/projects", "sessions.db: sound", "no fixes"):
        assert said in out
    assert re.search(r"! .*opencode\.db: .*\n  → ", out)


def test_a_damaged_store_or_ledger_is_a_problem(unreflected):
    configure("[sessions]\nenabled = false")  # reading them would repair the store
    write(store_path(), "not a database" * 100)
    write(ledger_path(), "{")
    code, out, _ = unreflected("doctor")
    assert code == 1
    assert re.search(r"✗ Session store .* cannot be used: .*\n  → ", out)
    assert re.search(r"✗ .*fixes\.json: .*\n  → Repair it", out)


def test_a_fix_whose_file_is_gone_is_noted(unreflected, home):
    project = fix_workspace.make_project(home)
    name = json.loads(unreflected("history", project, "--json").out)["findings"][0]["id"]
    assert unreflected("fix", "apply", name, "--yes", "--project", project).code == 0
    assert "fixes.json: 1 applied" in unreflected("doctor").out
    for path in project.glob("*.md"):
        path.unlink()
    assert f"! Fix {name} was applied, but is not in place" in unreflected("doctor").out


@pytest.mark.parametrize("agent", AGENTS)
def test_only_an_agent_that_was_set_up_is_checked(unreflected, agent):
    assert "start hook" not in unreflected("doctor").out
    unreflected("setup", agent)
    (line,) = (line for line in unreflected("doctor").out.splitlines() if "start hook" in line)
    assert line.startswith(f"✓ {AGENTS[agent].TITLE} has ")


def test_a_hook_of_a_python_that_is_gone_is_noticed(unreflected, home):
    unreflected("setup", "claude", "--recall")
    settings = home / ".claude/settings.json"
    settings.write_text(settings.read_text().replace(sys.executable, "/gone/bin/python"))
    out = unreflected("doctor").out
    assert "installation: start hook and recall hook\n  → run `unreflected setup claude`" in out
    unreflected("setup", "claude")
    assert "✓ Claude Code has" in unreflected("doctor").out


def test_settings_that_no_longer_parse_are_named(unreflected, home):
    unreflected("setup", "claude")
    write(home / ".claude/settings.json", "{")
    code, out, _ = unreflected("doctor")
    assert code == 0 and "! Claude Code: ~/.claude/settings.json: is not valid JSON" in out
    assert "✓ Claude Code has" not in out and "(!) above" in out.splitlines()[-1]
