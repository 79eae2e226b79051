"""Keeping an analysis, and sharing its work between processes, change no result."""

import os
import sqlite3
from pathlib import Path

import pytest

from tests.builders import PROJECT
from tests.sessions.transcripts import Transcript
from unreflected_daemon.app import observing
from unreflected_daemon.app.records import Records
from unreflected_daemon.evidence import observe as observer
from unreflected_daemon.sessions.store import store_path
from unreflected_daemon.support.config import Config
from unreflected_daemon.support.paths import cache_dir


def add_session(number):
    written = Transcript(f"s{number}", days_ago=20 - number).says(f"task {number}")
    written.runs("python x.py", "bash: python: command not found", True).runs("python3 x.py")
    written.save()


def analysed(records=None):
    records = records or Records(Config())
    (part,) = records.history(PROJECT)[1]
    records.analyse([part])
    return list(part.analysis.observed), list(part.analysis.problems)


@pytest.fixture(autouse=True)
def history(home):
    for number in range(6):
        add_session(number)


@pytest.fixture
def observers(home, monkeypatch):
    """Gives the process that observed each session so far."""
    log, observe = home / "observers", observer.observe

    def noted(session):
        with log.open("a") as file:
            print(os.getpid(), file=file)
        return observe(session)

    monkeypatch.setattr(observer, "observe", noted)
    return lambda: log.read_text().split()


@pytest.fixture
def forks(monkeypatch):
    """A history this small is shared out too. Gives how many processes were asked for."""
    asked, share_out = [], observing.share_out
    monkeypatch.setattr(observing, "_BATCH", 1)
    monkeypatch.setattr(observing, "_WORTH_A_PROCESS", 1)
    monkeypatch.setattr(observing, "usable_cores", lambda: 2)
    monkeypatch.setattr(observing.threading, "active_count", lambda: 1)  # xdist has a thread
    monkeypatch.setattr(
        observing, "share_out", lambda *given: asked.append(given[2]) or share_out(*given)
    )
    return asked


def test_only_a_new_session_is_observed(observers):
    first = analysed()
    assert first[1]
    assert analysed() == first
    add_session(6)
    assert len(analysed()[1][0].sessions) == 7
    assert len(observers()) == 7


@pytest.mark.parametrize(
    "spoil", [lambda data: data[:-9], lambda data: data.replace(b"not found", b"not sound")]
)
def test_a_damaged_analysis_is_made_again(spoil):
    first = analysed()
    (kept,) = Path(cache_dir(), "analyses").iterdir()
    kept.write_bytes(spoil(kept.read_bytes()))
    assert analysed() == first


def test_several_processes_observe_each_session_once_to_the_same_result(forks, observers):
    observed, _ = analysed()
    assert (forks, len(observers())) == ([2], 6)
    sessions = Records(Config()).history(PROJECT)[1][0].sessions
    assert observed == [observer.observe(each) for each in reversed(sessions)]


def test_damage_that_another_process_meets_is_repaired_and_told(forks):
    records = Records(Config())
    records.history(PROJECT)
    with sqlite3.connect(store_path()) as db:
        db.execute("UPDATE bodies SET body = x'00'")
    db.close()
    assert len(analysed(records)[0]) == 6
    assert [notice.path for notice in records.warnings] == [store_path()]


def test_progress_goes_on_after_the_reading():
    stages = []
    analysed(Records(Config(), progress=lambda done, total, stage="": stages.append(stage)))
    assert list(dict.fromkeys(stages)) == ["", "Studying sessions", "Finding problems"]
