"""The daemon as a process: its life, its roots, and a machine that runs short."""

import json
import logging
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import UNREFLECTED_LOGS, configure, wait_for, write
from tests.watching import AS_A_USER, STATE, add_log, can_unshare, make_project
from unreflected_daemon.daemon import instance, logfile

needs_namespaces = pytest.mark.skipif(not can_unshare(), reason="needs user namespaces")


def in_namespace(script):
    return ["unshare", "-Urm", "sh", "-c", f'{script} && exec "$@"', "sh"]


def root_is(state):
    return lambda now: now["roots"][0]["state"] == state


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_stops_cleanly(start_daemon, dev, number):
    daemon = start_daemon(dev)
    assert daemon.stop(number) == 0
    assert daemon.status()["daemon"] is None
    assert {path.stat().st_mode & 0o777 for path in daemon.path.parent.iterdir()} == {0o600}


def test_a_second_daemon_names_the_first(start_daemon, dev):
    first = start_daemon(dev)
    second = subprocess.run([*UNREFLECTED_LOGS, "--watch", dev], capture_output=True, text=True)
    assert second.returncode == 2
    assert f"pid {first.process.pid}" in second.stderr
    first.stop(signal.SIGKILL)
    leftover = write(first.path.with_name(".status.json.0a0a0a0a.tmp"))
    start_daemon(dev)
    assert not leftover.exists()


def test_survives_the_deletion_of_its_own_folder(start_daemon, dev):
    daemon = start_daemon(dev)
    daemon.path.parent.rename(dev.parent / "trash")
    shutil.rmtree(dev.parent / "trash")
    add_log(dev / "app")
    daemon.wait_for_count(1)
    wait_for(instance.is_running, "the lock")


def test_writes_nothing_for_changes_that_do_not_matter(start_daemon, dev):
    app = make_project(dev / "app", [], ["a.md"])
    daemon = start_daemon(dev)
    with daemon.path.open() as first:
        write(app / "src/main.py")
        write(app / "node_modules/x/memory/log/a.md")
        write(app / STATE, (app / STATE).read_text())
        # The log is the proof that a later event has been dealt with.
        configure('[nudge]\ncooldown = "1h"')
        wait_for(lambda: "reloaded" in daemon.log())
        assert os.fstat(first.fileno()).st_nlink == 1


def test_reloads_settings_and_keeps_the_last_good_ones(start_daemon, home):
    for name in "ab":
        add_log(home / name / "app")
    daemon = start_daemon()
    daemon.wait_for_warning("no_roots")
    configure('roots = ["~/a", "~/b"]')
    daemon.wait_for_count(2)
    configure("roots = [")
    assert daemon.wait_for_warning("config_invalid")["totals"]["unreflected"] == 2
    configure('roots = ["~/a", "~/b"]\nexclude = ["~/b/app"]')
    assert daemon.wait_for_count(1)["warnings"] == []


def test_a_root_may_be_missing_deleted_or_renamed_and_put_back(start_daemon, home):
    root = home / "disk/dev"
    configure('roots = ["~/disk/dev"]')
    daemon = start_daemon()
    assert root_is("missing")(daemon.status())
    add_log(root / "app", "0.md")
    daemon.wait_for_count(1)
    for count, moved in enumerate([root, root.parent], start=2):
        moved.rename(home / "away")
        assert daemon.wait(root_is("missing"))["projects"] == []
        (home / "away").rename(moved)
        daemon.wait(root_is("ok"))
        add_log(root / "app", f"{count}.md")
        daemon.wait_for_count(count)
    shutil.rmtree(root)
    daemon.wait(root_is("missing"))
    add_log(root / "new")
    daemon.wait_for_count(1)


def test_a_root_that_is_a_link_may_be_pointed_elsewhere(start_daemon, home):
    make_project(home / "one/app")
    make_project(home / "two/app", ["a.md", "b.md"])
    (home / "dev").symlink_to("one")
    daemon = start_daemon("dev")
    (home / "next").symlink_to("two")
    (home / "next").rename(home / "dev")
    assert daemon.wait_for_count(2)["projects"][0]["path"] == f"{home}/dev/app"


def test_unreadable_folders_are_reported_until_they_can_be_read(start_daemon, dev):
    app = make_project(dev / "app")
    daemon = start_daemon(dev, prefix=AS_A_USER)
    locks = [(dev, "root_unreadable"), (app / STATE, "state_malformed")]
    write(app / STATE, "{}")
    for path, code in [
        *locks,
        *((app / p, "permission_denied") for p in (".", "memory", "memory/log")),
    ]:
        path.chmod(0)
        daemon.wait_for_warning(code)
        path.chmod(0o700)
        daemon.wait(lambda now: not now["warnings"] and now["totals"]["unreflected"] == 1)


@pytest.mark.skipif(sys.platform != "linux", reason="needs inotify")
def test_recovers_from_queue_overflow(start_daemon, dev):
    daemon = start_daemon(dev)
    daemon.process.send_signal(signal.SIGSTOP)
    here, there = write(dev / "here"), dev / "there"
    for _ in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) // 4 + 500):
        here.rename(there)
        there.rename(here)
    add_log(dev / "app")
    daemon.process.send_signal(signal.SIGCONT)
    daemon.wait_for_count(1)
    assert "events were lost" in daemon.log()
    add_log(dev / "app", "b.md")
    daemon.wait_for_count(2)


@needs_namespaces
@pytest.mark.parametrize(
    ("limit", "value", "mode"), [("watches", 25, "mixed"), ("instances", 0, "polling")]
)
def test_polls_what_cannot_be_watched(start_daemon, dev, limit, value, mode):
    projects = [make_project(dev / f"p{number}", []) for number in range(20)]
    prefix = in_namespace(f"echo {value} > /proc/sys/user/max_inotify_{limit}")
    daemon = start_daemon(dev, prefix=prefix)
    status = daemon.wait_for_warning("polling")
    assert status["daemon"]["mode"] == mode
    assert f"max_user_{limit}" in status["warnings"][0]["message"]
    for project in (*projects, projects[0] / "new"):
        add_log(project)
    daemon.wait_for_count(21)


@needs_namespaces
def test_outlives_a_full_disk(start_daemon, dev, home):
    (home / ".local").mkdir()
    prefix = in_namespace(f"mount -t tmpfs -o size=64k tmpfs {home}/.local")
    daemon = start_daemon(dev, prefix=prefix, wait=False)
    daemon.path = Path(f"/proc/{daemon.process.pid}/root{daemon.path}")
    daemon.wait_for_count(0)
    filler = daemon.path.with_name("filler")
    with pytest.raises(OSError, match="No space"):
        filler.write_bytes(bytes(1 << 17))
    add_log(dev / "app")
    wait_for(lambda: "No space left" in daemon.log(), "a failed write")
    assert json.loads(daemon.path.read_text())["totals"]["unreflected"] == 0
    filler.unlink()
    daemon.wait_for_count(1)


def test_the_log_is_capped(capsys):
    folder = write(logfile.log_file()).parent
    with logfile.logging_to_file():
        for _ in range(400):
            logging.getLogger("unreflected_daemon").info("\x1b" + "x" * 5000)
    logs = [path.read_text() for path in folder.iterdir()]
    assert sum(map(len, logs)) <= 2 * logfile.SIZE_LIMIT
    assert "\x1b" not in "".join(logs)


def test_the_daemon_loads_no_analysis():
    code = "import sys, unreflected_daemon.daemon.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"msgspec", "unreflected_daemon.sessions", "unreflected_daemon.evidence"} & set(
        loaded
    )
