"""The real daemon, against real dunst on a private bus."""

import asyncio
import os
import signal
import sys
import time

import psutil
import pytest

from tests.helpers import configure, wait_for, write
from tests.watching import AT_ONCE, STATE, add_log, make_project, recorder
from unreflected_daemon.daemon.nudging import desktop as notifying
from unreflected_daemon.support.times import DAY


@pytest.fixture(autouse=True)
def at_once(home):
    configure(AT_ONCE)


def test_one_nudge_names_all_and_goes_with_the_backlog(desktop, start_daemon, dev, unreflected):
    add_log(make_project(dev / "shop"), "old.md", age=3 * DAY)
    odd = dev / os.fsdecode(b"<b>\x1b\xff")
    add_log(odd, age=2 * DAY)
    daemon = start_daemon(dev)
    daemon.wait_for_hold("told")
    unreflected("mark", "--all", "--project", odd)
    daemon.wait_for_count(2)
    assert desktop.displayed() == 1
    unreflected("mark", "--all", "--project", dev / "shop")
    desktop.wait_until_displayed(0)
    assert "nudged: 3 unreflected logs in 2 projects" in daemon.log()


def test_a_nudge_says_what_the_newest_log_is_about(desktop, start_daemon, dev):
    for name, age in (("a.md", 3 * DAY), ("b.md", 2 * DAY)):
        path = add_log(dev / "shop", name)
        path.write_text(f"# The <b>till\x1b in {name}\n")
        os.utime(path, (time.time() - age,) * 2)
    start_daemon(dev).wait_for_hold("told")
    ((_, body),) = desktop.read_all()
    assert "3 days old; the newest: “The &lt;b&gt;till\\x1b in b.md”\n" in body


def test_a_restart_repeats_nothing_but_a_new_log_is_news(desktop, start_daemon, dev):
    add_log(dev / os.fsdecode(b"<b>\xff"), age=3 * DAY)
    first = start_daemon(dev)
    first.wait_for_hold("told")
    assert desktop.read_all() == [
        (
            "1 unreflected log in <b>\\xff",
            "&lt;b&gt;\\xff: 1 log, 3 days old\nRun: unreflected reflect ~/'dev/&lt;b&gt;\\xff'",
        )
    ]
    first.stop(signal.SIGKILL)
    assert start_daemon(dev).status()["nudge"]["held"] == "told"
    add_log(dev / "shop")
    desktop.wait_until_displayed()
    assert [title for title, _ in desktop.read_all()[1:]] == ["2 unreflected logs in 2 projects"]


def test_the_buttons(desktop, start_daemon, dev, home, unreflected, monkeypatch):
    opened = recorder(home / "bin/xdg-open")
    monkeypatch.setenv("PATH", f"{home}/bin:{os.environ['PATH']}")
    add_log(dev / "shop")
    daemon = start_daemon(dev)
    desktop.wait_until_displayed()
    desktop.press("Snooze")
    daemon.wait_for_hold("snooze")
    desktop.wait_until_displayed(0)
    assert "snoozed until" in unreflected("status").out
    unreflected("snooze", "--off")
    daemon.wait_for_hold("told")
    desktop.press("Open")
    wait_for(opened.exists, "xdg-open")
    assert opened.read_text() == f"{dev}/shop/memory/log\n"


@pytest.mark.parametrize("missing", [["server"], ["server", "bus"]])
def test_a_nudge_waits_for_the_desktop(desktop, start_daemon, dev, missing):
    for name in missing:
        desktop.stop(name)
    add_log(dev / "shop")
    daemon = start_daemon(dev)
    daemon.wait_for_hold("undelivered")
    if "bus" in missing:
        desktop.start_bus()
    desktop.start_server()
    desktop.wait_until_displayed()


@pytest.mark.parametrize("trouble", ["no server", "server", "bus"])
def test_a_frozen_or_empty_bus_costs_no_descriptors(desktop, monkeypatch, trouble):
    async def attempts():
        screen, counts = notifying.Desktop(), []
        await screen.show("first", "", {})
        monkeypatch.setattr(notifying, "TIMEOUT", 0.1)
        desktop.stop("server") if trouble == "no server" else desktop.freeze(trouble)
        await screen.withdraw(0.1)
        for _ in range(6):
            with pytest.raises(notifying.Undelivered):
                await screen.show("title", "body", {})
            counts.append(psutil.Process().num_fds())
        return counts

    counts = asyncio.run(attempts())
    assert counts[-1] <= counts[0]


def test_a_frozen_bus_does_not_hold_up_the_status(desktop, start_daemon, dev):
    add_log(dev / "shop")
    daemon = start_daemon(dev)
    daemon.wait_for_hold("told")
    desktop.freeze("bus")
    (dev / "shop/memory/log/a.md").unlink()
    daemon.wait_for_count(0)
    add_log(dev / "shop", "b.md")
    daemon.wait_for_count(1)
    assert daemon.stop() == 0


def test_a_half_written_state_file_causes_no_nudge(desktop, start_daemon, dev):
    shop = make_project(dev / "shop", [], ["a.md"])
    daemon = start_daemon(dev)
    write(shop / STATE, '{"processed": {"log/a')
    assert daemon.wait_for_warning("state_malformed")["nudge"]["held"] == "settle"
    add_log(dev / "other")
    desktop.wait_until_displayed()
    assert [title for title, _ in desktop.read_all()] == ["1 unreflected log in other"]


@pytest.mark.parametrize(("content", "kept"), [("{", False), ('{"version": 2}', True)])
def test_unusable_nudge_state_stops_nothing(desktop, start_daemon, dev, home, content, kept):
    path = write(home / ".local/state/unreflected/nudges.json", content)
    add_log(dev / "shop")
    start_daemon(dev).wait_for_hold("told")
    assert (path.read_text() == content) == kept


@pytest.mark.parametrize("refuses", [False, True])
def test_osascript_stands_in_for_a_back_end_that_shows_nothing(home, monkeypatch, refuses):
    import desktop_notifier.main
    from desktop_notifier.backends.dummy import DummyNotificationCenter

    class Unsigned(DummyNotificationCenter):
        async def get_capabilities(self):
            return frozenset(desktop_notifier.Capability)

        async def _send(self, notification):
            raise RuntimeError("not authorised")

    backend = Unsigned if refuses else DummyNotificationCenter
    seen = recorder(home / "osascript")
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(desktop_notifier.main, "get_backend_class", lambda: backend)
    monkeypatch.setattr(notifying, "OSASCRIPT", str(home / "osascript"))
    asyncio.run(notifying.Desktop().show("-e", '" & <b>', {}))
    assert seen.read_text().splitlines()[-3:] == ["unreflected", "-e", '" & <b>']
