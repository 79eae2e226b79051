import builtins
import json
import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from freezegun import freeze_time

from tests.helpers import UNREFLECTED, wait_for, write
from tests.sessions.transcripts import PROJECT, Transcript, history, ids, outcomes, sessions
from unreflected_daemon.sessions import redacting, reviews
from unreflected_daemon.sessions.library import find_sessions
from unreflected_daemon.sessions.store import store_path
from unreflected_daemon.support import redact
from unreflected_daemon.support.config import SessionSettings
from unreflected_daemon.support.errors import UserError
from unreflected_daemon.support.paths import cache_dir
from unreflected_daemon.support.times import DAY


def stored_bytes():
    return b"".join(path.read_bytes() for path in Path(store_path()).parent.glob("sessions.db*"))


def test_an_unchanged_source_is_not_opened_again(home, monkeypatch):
    path = Transcript().works().save()
    write(path.with_name("bad.jsonl"), "junk\n")
    Transcript("other", "/home/dev/other").works().save()
    Transcript("given").works().save(home / "export")
    before = history(), history(source=home / "export")
    opened, real = [], builtins.open
    monkeypatch.setattr(builtins, "open", lambda f, *a, **k: opened.append(f) or real(f, *a, **k))
    after = history(), history(source=home / "export")
    assert [name for name in opened if str(name).endswith(".jsonl")] == []
    assert [(h.summaries, h.warnings) for h in after] == [(h.summaries, h.warnings) for h in before]
    assert len(after[0].warnings) == 1


def test_a_grown_source_is_brought_up_to_date_even_after_the_search():
    transcript = Transcript().works()
    transcript.save()
    earlier = history()
    transcript.runs("make all").save()
    later = history()
    assert later.summaries[0].revision != earlier.summaries[0].revision
    assert outcomes(earlier.load(earlier.summaries)[0])[-1] == ("make all", "ok")
    assert earlier.warnings == []


def test_a_busy_source_can_wait_and_progress_reaches_its_total():
    size, told = Transcript().works().save().stat().st_size, []
    assert find_sessions(PROJECT, SessionSettings(), quiet=600).summaries == []
    find_sessions(PROJECT, SessionSettings(), progress=lambda *pair: told.append(pair))
    assert told == [(0, size), (size, size)]


def test_digests_outlive_their_transcripts_for_as_long_as_is_set():
    paths = [Transcript(name, days_ago=40).works(name).save() for name in ("deleted", "present")]
    history()
    paths[0].unlink()
    assert sorted(session.task for session in sessions()) == ["deleted", "present"]
    assert ids(keep=30 * DAY) == ["present"]
    assert ids(keep=None) == ["present"]


def test_the_store_is_private_and_holds_no_secret():
    secret = "gh" + "p_" + "Zq8" * 12
    transcript = Transcript().says(f"use {secret}").add("ai-title", aiTitle=secret).replies(secret)
    transcript.runs(f"login {secret}", f"bad {secret}", True)
    transcript.calls("Write", {"file_path": ".env", "content": secret}).save()
    assert history().summaries[0].title == "[REDACTED]"
    assert b"Zq8Zq8" not in stored_bytes()
    assert os.stat(store_path()).st_mode & 0o777 == 0o600


def test_an_excluded_project_is_neither_stored_nor_shown():
    Transcript("private", f"{PROJECT}/src").works("confidential").save()
    assert ids(None, exclude=(PROJECT,)) == []
    assert b"confidential" not in stored_bytes()
    assert "exclude" in history(exclude=(PROJECT,)).empty_message()
    assert ids(None) == ["private"]


def test_forget_erases_and_keeps_out_until_undone(unreflected):
    Transcript("private").works("confidential").save()
    Transcript("public", "/home/dev/other").works().save()
    reviews.mark_reviewed(history(None).summaries)
    assert unreflected("forget", PROJECT).out.startswith("Deleted 1 stored session of")
    assert ids(None) == ["public"]
    assert b"confidential" not in stored_bytes() and b"private" not in stored_bytes()
    assert "forget --undo" in history().empty_message()
    assert unreflected("forget", PROJECT, "--undo").code == 0
    assert ids() == ["private"]


def test_a_newer_store_is_refused_and_left_alone():
    history()
    with closing(sqlite3.connect(store_path())) as db:
        db.execute("PRAGMA user_version = 99")
    before = stored_bytes()
    with pytest.raises(UserError, match="newer"):
        history()
    assert stored_bytes() == before


def test_a_store_of_garbage_is_set_aside_and_rebuilt():
    Transcript().works().save()
    write(store_path(), b"garbage" * 1000)
    found = history()
    assert ([each.id for each in found.summaries], found.warnings[0].code) == (
        ["one"],
        "store_damaged",
    )
    (aside,) = Path(store_path()).parent.glob("*.damaged-*")
    assert aside.read_bytes() == b"garbage" * 1000
    assert history().warnings == []


def test_a_damaged_store_keeps_what_still_reads_and_names_what_is_lost():
    names = ("lost", "salvaged", "rebuilt")
    paths = {name: Transcript(name).says(name).runs(f"run-{name}").save() for name in names}
    reviews.mark_reviewed(history().summaries, False)
    paths["lost"].unlink()
    paths["salvaged"].unlink()
    damaged = stored_bytes().replace(b"run-lost", b"\0" * 8).replace(b"run-rebuilt", b"\0" * 11)
    write(store_path(), damaged)
    found = history()
    assert sorted(s.calls[0].target for s in found.load(found.summaries)) == [
        "run-rebuilt",
        "run-salvaged",
    ]
    assert "1 deleted transcript" in found.warnings[0].message
    assert "lost.jsonl" in found.warnings[0].message
    assert len(reviews.unreviewed(history().summaries)) == 2


def many_sessions(count=24):
    for number in range(count):
        transcript = Transcript(f"s{number}", days_ago=number + 1).works()
        for step in range(40):
            transcript.runs(f"make {step}", f"error: {step} went wrong in {number}\n" * 800, True)
        transcript.save()
    return count


@pytest.mark.parametrize("share", [0.02, 0.3, 0.6, 0.9])
def test_a_cut_off_store_recovers(share):
    count = many_sessions(6)
    history()
    os.truncate(store_path(), int(os.path.getsize(store_path()) * share))
    found = history()
    assert [len(each.calls) for each in found.load(found.summaries)] == [41] * count
    assert [warning.code for warning in found.warnings] == ["store_damaged"]


def test_processes_share_the_store_and_a_killed_one_harms_nothing():
    count = many_sessions()
    command = [*UNREFLECTED, "sessions", "--all", "--json"]
    killed, *others = (subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(3))
    wait_for(lambda: os.path.exists(store_path()), "the store")
    killed.kill()
    killed.communicate()
    for process in others:
        document = json.loads(process.communicate()[0])
        assert [each["tool_calls"] for each in document["sessions"]] == [41] * count
        assert document["warnings"] == []


def test_without_a_usable_store_sessions_are_still_read():
    Transcript().works().save()
    write(os.path.dirname(store_path()), "a file where the folder belongs")
    found = history()
    assert [session.id for session in found.load(found.summaries)] == ["one"]
    assert [warning.code for warning in found.warnings] == ["store_unavailable"]


def test_reviewed_state_starts_at_the_baseline_and_follows_growth():
    def waiting():
        return [summary.id for summary in reviews.unreviewed(history().summaries)]

    old, new = Transcript("old", days_ago=9).works(), Transcript("new", days_ago=1).works()
    old.save()
    with freeze_time(old.clock) as clock:
        clock.tick(DAY)
        reviews.baseline()
    new.save()
    assert waiting() == ["new"]
    reviews.mark_reviewed(history().summaries[:1])
    assert waiting() == []
    new.says("one more thing").save()
    reviews.mark_reviewed(history().summaries[1:], False)
    assert waiting() == ["new", "old"]


def test_an_emptied_store_is_damage_and_a_deleted_one_is_not():
    Transcript().works().save()
    assert history().warnings == []
    os.truncate(store_path(), 0)
    assert [warning.code for warning in history().warnings] == ["store_damaged"]
    os.unlink(store_path())
    assert (history().warnings, ids()) == ([], ["one"])


def test_better_rules_reach_digests_whose_transcripts_are_gone(monkeypatch):
    secret = "Qm7NU" + "z4Bhie8Lg7"
    line = f"API_KEY_PROD={secret} make seed"
    transcript = Transcript().says(line).runs(line, f"Exit code 1\n{line}\n" * 90, True)
    path = transcript.calls("Write", {"file_path": ".env", "content": line}).replies(line).save()
    with monkeypatch.context() as earlier:
        earlier.setattr(redact, "named_values", lambda *_: [])
        earlier.setattr(redacting, "RULES_VERSION", redact.RULES_VERSION - 1)
        (before,) = sessions()
    redact.redact.cache_clear()
    path.unlink()
    cached = write(Path(cache_dir(), "analyses/one"), line)
    assert secret.encode() in stored_bytes()
    with closing(sqlite3.connect(store_path())) as other:  # keeps the log from being deleted
        other.execute("SELECT * FROM settings").fetchall()
        (after,) = sessions()
        assert secret.encode() not in stored_bytes() and not cached.exists()
    assert repr(after) == repr(before).replace(secret, redact.MARK)
