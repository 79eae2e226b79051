"""The store, the settings and the caches, as the second release writes them."""

import contextlib
import json
import sqlite3
from pathlib import Path

import pytest

from tests.cli.proposing import answer
from tests.helpers import configure, write
from tests.sessions.transcripts import PROJECT, Transcript, history, typed
from unreflected_daemon.app import survey
from unreflected_daemon.app.proposals import load_shelves
from unreflected_daemon.sessions import refresh
from unreflected_daemon.sessions.store import store_path
from unreflected_daemon.support import paths
from unreflected_daemon.support.config import load_config

SAMPLES = Path(__file__).with_name("version_2")
NAME = "c6d5e95bd971d1948dc799f701d4ebec"  # of the project's files in the cache


def restore(sample, path, *statements):
    write(path, b"")
    with contextlib.closing(sqlite3.connect(path)) as db:
        db.executescript(";".join([(SAMPLES / sample).read_text(), *statements]))


@pytest.fixture
def store():
    restore("data/sessions.sql", store_path(), "DELETE FROM checkouts")


def test_settings(home):
    configure((SAMPLES / "config/config.toml").read_text())
    config = load_config()
    assert config.logs.also == ("tasks/lessons.md", "notes/*.md")
    assert config.sessions.sources == (f"{home}/laptop",)
    assert (config.model.context, config.warnings) == (32000, ())


def test_a_session_with_a_bookmark_follows_its_moved_repository():
    restore("data/sessions.sql", store_path())
    found = history()
    (session,) = found.load(found.summaries)
    assert (session.project, typed(session)) == ("/home/dev/shop", [("typed", "add a till")])
    assert found.warnings == []


def test_a_transcript_that_has_grown_since_its_bookmark(home, monkeypatch):
    monkeypatch.setattr(refresh, "_WORTH_A_BOOKMARK", 0)
    more = Transcript("growing", days_ago=0).says("and a drawer", uuid="more").text()
    text = (SAMPLES / "growing.jsonl").read_text() + more
    path = write(home / ".claude/projects/-home-dev-app/growing.jsonl", text)
    moves = (
        f"UPDATE {table} SET path = x'{bytes(path).hex()}'"
        for table in ("sources", "digests", "bodies")
    )
    restore("data/sessions.sql", store_path(), *moves)
    found = history()
    (session,) = found.load(found.summaries)
    assert [prompt.text for prompt in session.prompts] == ["add a till", "and a drawer"]


def test_an_old_index_or_analysis_changes_no_answer(store, unreflected):
    def answers():
        hits = json.loads(unreflected("search", "till", "--project", PROJECT, "--json").out)
        report = json.loads(unreflected("history", PROJECT, "--json", "--no-model").out)
        return hits, report["findings"], report["warnings"]

    fresh, analysis = answers(), Path(paths.cache_dir(), "analyses", NAME)
    assert fresh[0]["hits"] and analysis.exists()
    restore("cache/search.sql", Path(paths.cache_dir(), "search.db"))
    analysis.write_bytes(bytes.fromhex((SAMPLES / "cache/analysis.hex").read_text()))
    assert answers() == fresh


def test_an_answer_to_a_printed_brief_counts_its_sessions_as_read(store, home, unreflected):
    write(Path(paths.cache_dir(), "briefs", NAME[:16]), (SAMPLES / "cache/brief.json").read_bytes())
    assert unreflected("propose", write(home / "a.json", answer()), "--project", PROJECT).code == 0
    assert [list(shelf.read) for shelf in load_shelves()] == [["growing"]]


def test_the_last_survey():
    write(Path(paths.cache_dir(), "survey.json"), (SAMPLES / "cache/survey.json").read_bytes())
    assert list(survey._last_survey().projects) == [PROJECT]
