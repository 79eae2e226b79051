"""After any burst of changes the daemon's status equals a fresh scan, on every back end."""

import asyncio
import contextlib
import errno
import json
import os
import random
import shutil
import sys
import threading
from pathlib import Path

import pytest

from tests.helpers import configure, wait_for, write
from tests.watching import STATE, StatusFile, add_log, make_project
from unreflected_daemon.backlog import tree
from unreflected_daemon.backlog.discovery import Rules
from unreflected_daemon.backlog.index import scan
from unreflected_daemon.backlog.status import add_index, blank_status
from unreflected_daemon.daemon import loop
from unreflected_daemon.daemon.instance import Instance
from unreflected_daemon.daemon.log_source import LogSource
from unreflected_daemon.daemon.watching import mounts, polling
from unreflected_daemon.daemon.watching.native import NativeBackend
from unreflected_daemon.daemon.watching.watcher import platform_backend
from unreflected_daemon.support.config import load_config

FOLDERS = ["a", "b", "c", "memory", "log", "node_modules", ".git", "skipped"]
ALSO = ("a/**/*.md", "memory/*.md", "2.md")
LOGS = ["1.md", "2.md", "3.MD", ".4.md"]
FILES = [*LOGS, STATE, "pyvenv.cfg", "CACHEDIR.TAG", ".git"]
RULES = Rules(("skipped",))
SEEDS = range(int(os.environ.get("UNREFLECTED_TEST_SEEDS", "3")))


def no_backend(listener):
    raise OSError(errno.EMFILE, "no instance")


@contextlib.contextmanager
def serving(root, backend=platform_backend, also=()):
    """The daemon on a thread of this process, where its parts can be swapped."""
    daemons, ready, instance = [], threading.Event(), Instance()
    configure(f"logs.also = {list(also)}")
    config = load_config()

    async def serve():
        daemons.append(loop.Daemon([LogSource(str(root), RULES)], config, instance, backend))
        await daemons[0].run(ready.set)

    thread = threading.Thread(target=asyncio.run, args=(serve(),))
    thread.start()
    try:
        assert ready.wait(30)
        yield StatusFile(os.environ)
    finally:
        daemons[0].stop()
        thread.join()
        instance.release()


def pick(rng, paths, world):
    """Mostly from the part that a scan sees, or the changes would drift out of its sight."""
    hidden = {"node_modules", ".git", "skipped", world[1].name}
    in_sight = [p for p in paths if not hidden & set(p.relative_to(world[0].parent).parts)]
    return rng.choice(sorted(in_sight if in_sight and rng.random() < 0.8 else paths))


def change_something(rng, world):
    """`world` holds the root and a folder outside it, which things move to and link to."""
    folders = [Path(folder) for top in world for folder, _, _ in os.walk(top)]
    entries = [entry for folder in folders for entry in sorted(folder.iterdir())] or [
        world[0] / "a"
    ]
    folder, entry = pick(rng, folders, world), pick(rng, entries, world)
    project = Path(str(folder).partition("/memory")[0])
    target = folder / rng.choice([entry.name, entry.name, *FOLDERS])
    state = json.dumps({"processed": {f"log/{name}": 1 for name in rng.sample(LOGS, 2)}})
    part = rng.choice(["memory", "memory/log", STATE, "memory/log/1.md"])
    twins = [path for path in sorted(entries) if path.name == Path(part).name] or [entry]
    actions = [
        lambda: add_log(folder / rng.choice(FOLDERS), rng.choice(LOGS)),
        lambda: add_log(folder / rng.choice("abc"), rng.choice(LOGS)),
        lambda: add_log(world[0] / rng.choice("abc"), rng.choice(LOGS)),
        lambda: add_log(project, rng.choice(LOGS)),
        lambda: write(project / STATE, state[: rng.choice([5, None, None])]),
        lambda: write(project / "saving", state).replace(project / STATE),
        lambda: write(folder / rng.choice(FILES), state),
        lambda: entry.rename(target),
        lambda: entry.rename(entry.with_name(rng.choice(FOLDERS + FILES))),
        lambda: entry.rename(world[1] / "away").rename(entry),
        lambda: entry.unlink(),
        lambda: shutil.rmtree(entry),
        lambda: (shutil.rmtree(entry), add_log(entry)),
        lambda: (project / part).symlink_to(rng.choice(twins)),
        lambda: (project / part).symlink_to(os.path.relpath(rng.choice(twins), project)),
    ]
    with contextlib.suppress(OSError):
        rng.choice(actions)()


def essence(status):
    ours = [each for each in status["warnings"] if each["code"] not in ("polling", "undelivered")]
    return status["roots"], status["totals"], status["projects"], ours


def assert_agrees(daemon, root, also=()):
    fresh = blank_status()
    add_index(fresh, scan([str(root)], RULES._replace(also=also)))
    with contextlib.suppress(AssertionError):
        wait_for(lambda: essence(daemon.status()) == essence(fresh), seconds=15)
    assert essence(daemon.status()) == essence(fresh)
    return fresh["totals"]["unreflected"]


@pytest.fixture
def quick_polling(monkeypatch):
    monkeypatch.setattr(polling, "SHORTEST_ROUND", 0.02)
    monkeypatch.setattr(polling, "STATS_PER_SECOND", 100_000)


@pytest.mark.parametrize("backend", [platform_backend, no_backend])
@pytest.mark.parametrize("also", [(), ALSO])
@pytest.mark.parametrize("seed", SEEDS)
def test_the_status_equals_a_fresh_scan_after_any_burst(
    dev, home, quick_polling, seed, backend, also, caplog
):
    rng, world = random.Random(seed), [dev, make_project(home / "outside")]
    counts = set()
    with serving(dev, backend, also) as daemon:
        for _ in range(25):
            for _ in range(rng.choice([1, 3, 30])):
                change_something(rng, world)
            counts.add(assert_agrees(daemon, dev, also))
    assert len(counts) > 1
    assert "internal error" not in caplog.text
    assert "rescanning" not in caplog.text


def test_watchdogs_own_observer_keeps_up_too(dev, home, quick_polling):
    """This is the back end of macOS and Windows, run on whatever this platform has."""
    app, outside = make_project(dev / "app"), make_project(home / "outside")
    (home / "link").symlink_to(dev)
    steps = [
        lambda: add_log(app, "b.md"),
        lambda: write(app / STATE, '{"processed": {"log/a.md": 1}}'),
        lambda: app.rename(dev / "renamed"),
        lambda: (dev / "memory").symlink_to(outside / "memory"),
        lambda: add_log(outside, "c.md"),
        lambda: shutil.rmtree(dev),
        lambda: make_project(dev / "again"),
        lambda: add_log(dev / "again", "b.md"),
    ]
    with serving(home / "link", NativeBackend) as daemon:
        assert daemon.status()["daemon"]["mode"] == "native"
        for step in steps:
            step()
            assert_agrees(daemon, home / "link")


def test_only_the_project_that_changed_is_recounted(dev, monkeypatch):
    for name in "abc":
        make_project(dev / name)
    with serving(dev) as daemon:
        counted, count_project = [], tree.count_project
        monkeypatch.setattr(
            tree, "count_project", lambda p, *rest: counted.append(p) or count_project(p, *rest)
        )
        add_log(dev / "b", "new.md")
        daemon.wait_for_count(4)
    assert set(counted) == {str(dev / "b")}


def test_a_dead_observer_is_replaced(dev, monkeypatch):
    monkeypatch.setattr(loop, "HEARTBEAT", 0.05)
    before = set(threading.enumerate())
    with serving(dev) as daemon:
        (emitter,) = (t for t in set(threading.enumerate()) - before if hasattr(t, "queue_events"))
        emitter.stop()
        emitter.join()
        add_log(dev / "app")
        daemon.wait_for_count(1)
    assert set(threading.enumerate()) == before


def test_the_slow_rescan_finds_what_raised_no_event(dev, home, monkeypatch):
    monkeypatch.setattr(loop, "RESCAN", 0.2)
    os.link(write(make_project(dev / "app") / STATE, "{}"), home / "same file")
    with serving(dev) as daemon:
        write(home / "same file", '{"processed": {"log/a.md": 1}}')
        daemon.wait_for_count(0)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a mount table")
def test_a_network_mount_is_polled(dev, home, monkeypatch, quick_polling):
    device = dev.stat().st_dev
    line = f"36 35 {os.major(device)}:{os.minor(device)} / /my\\040disk rw shared:1 - nfs4 nas:/ rw"
    monkeypatch.setattr(mounts, "MOUNT_TABLE", str(write(home / "mountinfo", line)))
    with serving(dev) as daemon:
        add_log(dev / "app")
        status = daemon.wait_for_count(1)
    assert status["daemon"]["mode"] == "polling"
    assert "network mount (nfs4)" in status["warnings"][0]["message"]
