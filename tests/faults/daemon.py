"""The real daemon: killed, cut off from the desktop, and short of inotify's resources."""

import contextlib
import json
import os
import signal
import time
from collections import Counter
from pathlib import Path

import psutil

from tests.cli import fix_workspace
from tests.daemon.test_agreement import change_something
from tests.desktop import Desktop, missing_programs
from tests.faults.harness import command, exit_code, fork, remove, succeeds, temporary_files
from tests.faults.kills import FEW, KILLS
from tests.helpers import configure, wait_for
from tests.watching import AT_ONCE, RunningDaemon, add_log, make_project


@contextlib.contextmanager
def running(root):
    """A daemon that must log no traceback, and stop cleanly at the end."""
    daemon = RunningDaemon(root)
    try:
        yield daemon
        assert daemon.stop() == 0
    finally:
        daemon.stop(signal.SIGKILL)
    assert "Traceback" not in daemon.log(), daemon.log()[-3000:]


def _logs(status):
    return {p["path"]: (p["logs"], p["unreflected"]) for p in status["projects"] if p["logs"]}


def agrees(daemon, root):
    """Waits until the daemon's status says what a one-shot check does."""
    fresh = _logs(json.loads(command("logs", "--json", root).out))
    with contextlib.suppress(AssertionError):
        wait_for(lambda: _logs(daemon.status()) == fresh, seconds=60)
    assert _logs(daemon.status()) == fresh


def _has_ended(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def _kill_one(run, root, project, counts):
    """While it starts, or while it follows new logs and reads new sessions."""
    pid = fork(lambda: command("logs", "--watch", root).code)
    try:
        deadline = time.monotonic() + run.random.uniform(0, run.random.choice((0.15, 0.8)))
        while time.monotonic() < deadline:
            log = add_log(project, f"{run.random.randrange(20)}.md")
            if run.random.random() < 0.5:
                log.unlink()
            time.sleep(0.005)
        children = psutil.Process(pid).children(recursive=True)
    finally:
        os.kill(pid, signal.SIGKILL)
    assert exit_code(pid) == -signal.SIGKILL, "the daemon ended by itself"
    wait_for(lambda: all(map(_has_ended, children)), "the daemon's children to end")
    counts["kills"] += 1
    counts["while its child ran"] += bool(children)


def _is_gone():
    return json.loads(succeeds("status", "--format", "json"))["daemon"] is None


def kills(run):
    configure(AT_ONCE)
    root, counts = run.home / "dev", Counter()
    project, own = make_project(root / "app"), run.home / ".local/state/unreflected"
    fix_workspace.make_project(run.home, "agents")
    with contextlib.ExitStack() as stack:
        if not run.quick and not missing_programs():  # so that nudges are recorded too
            stack.enter_context(Desktop(dict(os.environ)))
        with running(root):
            pass
        while counts["kills"] < run.size(KILLS, FEW // 2):
            kept = set(own.glob("*.json"))
            _kill_one(run, root, project, counts)
            for path in {*kept, *own.glob("*.json")}:
                assert json.loads(path.read_bytes())["version"] == 1
            # A child that was being started shares the lock until its own program is loaded.
            counts["held the lock a moment longer"] += not _is_gone()
            wait_for(_is_gone, "the lock to be free", seconds=2)
            counts["left a temporary file"] += bool(temporary_files(run.home))
        with running(root) as daemon:
            agrees(daemon, root)
    assert not temporary_files(own)
    document = json.loads(succeeds("sessions", "--all", "--json"))
    assert (len(document["sessions"]), document["warnings"]) == (6, [])
    return counts


@contextlib.contextmanager
def _trouble(desktop, kind):
    verb, part = kind.split()
    if verb == "frozen":
        desktop.freeze(part)
        yield
        desktop.thaw(part)
        return
    desktop.stop("server")
    if part == "bus":
        desktop.stop("bus")
    yield
    if part == "bus":
        desktop.start_bus()
    desktop.start_server()


def bus(run):
    """A log comes during each trouble: the status follows at once, and the nudge afterwards."""
    configure(AT_ONCE)
    kinds = ["restarted bus", "restarted server", "frozen bus", "frozen server"] * run.size(4, 1)
    run.random.shuffle(kinds)
    root, descriptors = run.home / "dev", []
    project = make_project(root / "app")
    with Desktop(dict(os.environ)) as desktop, running(root) as daemon:
        for count, kind in enumerate(kinds, 2):
            daemon.wait_for_hold("told")
            desktop.read_all()
            with _trouble(desktop, kind):
                add_log(project, f"{count}.md")
                daemon.wait_for_count(count)
                if not run.quick and run.random.random() < 0.5:
                    daemon.wait_for_hold("undelivered")
            title = f"{count} unreflected logs in app"
            wait_for(lambda title=title: title in dict(desktop.read_all()), f"a nudge: {kind}")
            process = psutil.Process(daemon.process.pid)
            wait_for(lambda process=process: not process.children(), "the child to end")
            descriptors.append(process.num_fds())
    assert min(descriptors[-2:]) <= descriptors[0] + 1, descriptors
    return Counter(kinds)


def inotify(run):
    """The limits that are lowered are those of this campaign's own user namespace."""
    assert Path("/proc/self/uid_map").read_text().split()[2] == "1", "not in a user namespace"
    configure("[sessions]\nenabled = false")
    root, counts = run.home / "dev", Counter()
    for watches, instances in run.size([(0, 9), (3, 9), (12, 9), (30, 9), (99, 0)], [(12, 9)]):
        Path("/proc/sys/user/max_inotify_watches").write_text(str(watches))
        Path("/proc/sys/user/max_inotify_instances").write_text(str(instances))
        remove(root, run.home / "outside")
        world = [root, make_project(run.home / "outside")]
        for number in range(12):
            make_project(root / f"p{number}")
        with running(root) as daemon:
            counts[daemon.wait_for_warning("polling")["daemon"]["mode"] + " daemons"] += 1
            for _ in range(run.size(6, 1)):
                for _ in range(30):
                    change_something(run.random, world)
                    counts["changes"] += 1
                agrees(daemon, root)
    return counts
