"""The report on real, public histories: what it must find, and what it must not."""

import json
import random
import shutil
import subprocess
from collections import Counter

import pytest

from tests.helpers import PUBLIC_DATA, UNREFLECTED
from unreflected_daemon.app.history import review_history
from unreflected_daemon.app.records import Records
from unreflected_daemon.app.scope import ScopeRequest
from unreflected_daemon.app.verdicts import exposures_of
from unreflected_daemon.support.config import Config
from unreflected_daemon.verify.verdict import Tally, decide

HISTORIES = [
    *("context-evaluator", "agent-swarm", "claude-code-log", "session-bridge"),
    *sorted(f"histories/{each.name.partition('.')[0]}" for each in PUBLIC_DATA.glob("histories/*")),
]

TRAPS = ("ConcurrencyLimiter", "Exit code", "Sibling", "Implement the following", "not been read")


@pytest.fixture
def history(public_data, unreflected, home):
    def run(name):
        shutil.copytree(public_data(name), home, dirs_exist_ok=True)
        result = unreflected("history", "--all", "--scope", "all", "--json")
        assert result.code == 0
        return json.loads(result.out)

    return run


def _sessions(report, words):
    (finding,) = [each for each in report["findings"] if words in each["title"]]
    return len(finding["sessions"])


def _strings(value):
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
    elif isinstance(value, str):
        yield value


def _check_quotes_and_traps(report):
    for finding in report["findings"]:
        assert not any(trap in finding["title"] for trap in TRAPS)
        assert all(
            "/Users/" not in each["draft"] for each in (finding["fix"] or {}).get("changes", [])
        )
        for evidence in finding["evidence"]:
            if evidence["source"].endswith(".jsonl"):
                with open(evidence["source"], encoding="utf-8") as file:
                    record = json.loads(file.readlines()[evidence["line"] - 1])
                assert any(evidence["quote"] in text for text in _strings(record)), evidence


def test_context_evaluator(history, home):
    report = history("context-evaluator")
    top = " ".join(each["title"] for each in report["findings"][:3])
    assert "unrecognized subcommand 'bun'" in top and "`commit` skill does not exist" in top
    assert 44 <= _sessions(report, "unrecognized subcommand") <= 63
    assert 58 <= _sessions(report, "`commit` skill") <= 68
    assert report["primitives"]["missing"] == {"commit": 10}
    assert 30 <= _sessions(report, "fails on formatting") <= 50  # a pipe hides a third of them
    assert _sessions(report, "tab-indented") == 31
    assert _sessions(report, "git -C") == 2
    assert _sessions(report, "cat -A") >= 2
    _check_quotes_and_traps(report)
    assert (
        history("context-evaluator")["findings"] == report["findings"]
    )  # from the stored problems


def test_agent_swarm(history):
    report = history("agent-swarm")
    assert _sessions(report, "frontmatter") == 4
    assert _sessions(report, "tasks/*.output") == 4
    _check_quotes_and_traps(report)


def test_session_bridge(history):
    report = history("session-bridge")
    assert _sessions(report, "apply_patch") == 7
    _check_quotes_and_traps(report)


def test_any_hash_seed_gives_the_same_report(history, home):
    first = history("agent-swarm")["findings"]
    shutil.rmtree(home / ".cache")
    command = [*UNREFLECTED, "history", "--all", "--scope", "all", "--json"]
    assert json.loads(subprocess.check_output(command))["findings"] == first


@pytest.fixture(scope="module")
def placebos():
    """Verdicts on pretended fixes, gathered over all the histories."""
    verdicts = Counter()
    yield verdicts
    decided = verdicts["working"] + verdicts["not_working"]
    print(f"\nplacebos: {dict(verdicts)}")
    assert verdicts["working"] <= 0.05 * decided or decided < 200


@pytest.mark.parametrize("name", HISTORIES)
def test_a_findings_sessions_are_its_verdicts_hits(name, public_data, placebos):
    records, draw = Records(Config()), random.Random(1)
    review = review_history(None, ScopeRequest("all"), records, (str(public_data(name)),))
    for offer in review.offers:
        records_of = [part.analysis.record for part in records.parts_of(offer.entry)]
        hits = {hit.session for each in records_of for hit in each.hits(offer.entry.signature)}
        assert hits == set(offer.finding.sessions)
        seen = [each.hit for each in exposures_of(offer.entry, records)]
        undated = {each.id for each in review.summaries if each.started_at is None}
        assert sum(seen) == len(hits - undated)  # those are neither before nor after a fix
        # A fix that changes nothing, midway through the shuffled sessions, where one was due.
        for _ in range(50):
            draw.shuffle(seen)
            before, after = seen[: len(seen) // 2], seen[len(seen) // 2 :]
            if sum(before) > 1:
                placebos[decide(*(Tally(sum(side), len(side)) for side in (before, after)))] += 1
