import json
import os
import subprocess
import sys
from datetime import datetime

import pytest

from tests.helpers import UNREFLECTED_LOGS, configure, write
from tests.platforms import needs_any_bytes_in_names
from tests.watching import AS_A_USER, STATE, make_project

REPORT = """\
Scanned 4 projects in ~/dev

── . ──
   1 unreflected / 1 total logs
   - a.md

── tools/cli ──
   2 unreflected / 3 total logs
   - b.md
   - c.md

✓ 2 projects have all logs reflected.

Total: 3 unreflected logs across 2 projects
"""


def test_the_report(unreflected_logs, dev):
    make_project(dev)
    make_project(dev / "tools/cli", ["c.md", "b.md"], ["a.md"])
    make_project(dev / "empty", [])
    for name in ("one", "two"):
        make_project(dev / name, [], ["a.md"])
    assert unreflected_logs("dev") == unreflected_logs("--once", f"{dev}/") == (1, REPORT, "")


def test_counts_of_one_are_singular(unreflected_logs, dev):
    make_project(dev / "done", [], ["a.md"])
    expected = "Scanned 1 project in ~/dev\n\n✓ All logs reflected across 1 project.\n"
    assert unreflected_logs(dev) == (0, expected, "")
    make_project(dev / "app")
    assert unreflected_logs(dev).out.endswith(
        "✓ 1 project has all logs reflected.\n\nTotal: 1 unreflected log across 1 project\n"
    )
    assert "✓" not in unreflected_logs(dev / "app").out


def test_no_projects(unreflected_logs, dev):
    make_project(dev / "empty", [])
    assert unreflected_logs(dev) == (0, "No projects with session logs found in ~/dev\n", "")


@pytest.mark.parametrize("flag", ["-n", "--dryrun", "--dry-run"])
def test_a_dry_run_lists_projects_and_reads_no_state(unreflected_logs, dev, flag):
    write(make_project(dev / "a") / STATE, "broken")
    make_project(dev / "empty", [])
    header = "[dryrun] Would check 2 projects:\n"
    assert unreflected_logs(flag, dev) == (0, f"{header}  ~/dev/a\n  ~/dev/empty\n", "")
    assert unreflected_logs(flag).out == f"{header}  dev/a\n  dev/empty\n"
    assert json.loads(unreflected_logs(flag, "--json").out)["projects"][0] == {"path": f"{dev}/a"}


def test_the_status_document(unreflected_logs, dev):
    write(make_project(dev / "app") / STATE, "[")
    code, out, err = unreflected_logs("--json", "dev")
    document = json.loads(out)
    assert datetime.fromisoformat(document.pop("generated_at")).tzinfo
    (warning,) = document.pop("warnings")
    assert (code, err) == (1, f"warning: {dev}/app/{STATE}: {warning['message']}\n")
    assert document == {
        "version": 1,
        "roots": [{"path": str(dev), "state": "ok"}],
        "daemon": None,
        "nudge": None,
        "totals": {"projects": 1, "logs": 1, "unreflected": 1}
        | {"unreviewed_sessions": None, "open_findings": None},
        "projects": [{"path": f"{dev}/app", "logs": 1, "unreflected": ["a.md"]}],
    }


def test_configured_excludes_apply_and_broken_settings_do_not_stop_a_check(unreflected_logs, dev):
    make_project(dev / "a")
    make_project(dev / "b")
    configure('exclude = ["a"]')
    assert unreflected_logs("--exclude", "b").code == 0
    configure("exclude = [")
    code, _, err = unreflected_logs()
    assert code == 1
    assert "config.toml" in err


@needs_any_bytes_in_names
def test_odd_names_stay_inert(unreflected_logs, dev):
    make_project(dev / "\x1b[2Jp", ["two\nlines.md", os.fsdecode(b"\xff.md")])
    out = unreflected_logs().out
    assert "── dev/\\x1b[2Jp ──" in out
    assert "   - two\\nlines.md\n   - \\xff.md\n" in out
    (project,) = json.loads(unreflected_logs("--json").out)["projects"]
    assert project["unreflected"] == ["two\nlines.md", "\\xff.md"]


@pytest.mark.parametrize(
    "arguments",
    [["missing"], ["file"], ["--watch", "missing"], ["--watch", "-n"], ["--nope"], [""]],
)
def test_unusable_input_exits_2(unreflected_logs, home, arguments):
    write(home / "file")
    code, out, err = unreflected_logs(*arguments)
    assert (code, out) == (2, "")
    assert "unreflected-logs: " in err


@pytest.mark.parametrize("locked", ["locked", "locked/memory", "locked/memory/log"])
def test_an_unreadable_folder_is_skipped_with_a_warning(dev, locked):
    make_project(dev / "open")
    make_project(dev / "locked")
    (dev / locked).chmod(0)
    done = subprocess.run([*AS_A_USER, *UNREFLECTED_LOGS], capture_output=True, text=True)
    (dev / locked).chmod(0o700)
    assert (done.returncode, done.stdout.splitlines()[0]) == (1, "Scanned 1 project in ~")
    assert done.stderr == f"warning: {dev / locked}: Permission denied; skipped\n"


def test_an_unreadable_root_is_not_zero_logs(dev):
    dev.chmod(0)
    command = [*AS_A_USER, *UNREFLECTED_LOGS, dev]
    plain, as_json = (
        subprocess.run(command + flags, capture_output=True, text=True)
        for flags in ([], ["--json"])
    )
    dev.chmod(0o700)
    assert (plain.returncode, plain.stdout, as_json.returncode) == (2, "", 2)
    assert "Permission denied" in plain.stderr
    assert json.loads(as_json.stdout)["roots"][0]["state"] == "unreadable"


@pytest.mark.parametrize(
    "call", ["logs import main; main([])", "main import main; main(['status'])"]
)
def test_quick_commands_load_nothing_heavy(call):
    # From Python 3.14 on, argparse loads some of these by itself.
    before = "import argparse, sys; argparse.HelpFormatter('', width=80); known = {*sys.modules}"
    code = f"{before}; from unreflected_daemon.cli.{call}; print(*sys.modules.keys() - known)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    heavy = {"watchdog", "desktop_notifier", "asyncio", "dataclasses", "platformdirs", "logging"}
    assert "unreflected_daemon.cli.boundary" in loaded
    assert not (heavy | {"shutil", "typing"}) & set(loaded)
