"""The report on real, public histories: what it must find, and what it must not."""

import json
import shutil
import subprocess

import pytest

from tests.helpers import UNREFLECTED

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
    top = " ".join(each["title"] for each in report["findings"][:5])
    assert "unrecognized subcommand 'bun'" in top and "`commit` skill does not exist" in top
    assert 44 <= _sessions(report, "unrecognized subcommand") <= 63
    assert 58 <= _sessions(report, "`commit` skill") <= 68
    assert report["primitives"]["missing"] == {"commit": 10}
    assert _sessions(report, "tab-indented") == 31
    assert _sessions(report, "git -C") == 2
    told = " ".join(each["what_happened"] for each in report["findings"])
    assert (
        "formatting, which `bun run lint:fix` cures. On record, it was flagged as an error in 3"
        in told
    )
    assert "illegal option -- A`. On record, it was flagged as an error in 2 sessions" in told
    _check_quotes_and_traps(report)
    shutil.rmtree(home / ".cache")
    assert history("context-evaluator")["findings"] == report["findings"]


def test_agent_swarm(history):
    report = history("agent-swarm")
    assert _sessions(report, "frontmatter") == 4
    assert _sessions(report, "tasks/*.output") == 4
    _check_quotes_and_traps(report)


def test_session_bridge(history):
    report = history("session-bridge")
    assert _sessions(report, "apply_patch") == 7
    _check_quotes_and_traps(report)


def test_claude_code_log(history):
    report = history("claude-code-log")
    assert _sessions(report, "use pnpm") == 1
    _check_quotes_and_traps(report)


def test_two_processes_and_any_hash_seed_give_the_report_of_one(history, home, monkeypatch):
    monkeypatch.setattr("unreflected_daemon.app.detection.usable_cores", lambda: 1)
    alone = history("agent-swarm")["findings"]
    shutil.rmtree(home / ".cache")
    command = [*UNREFLECTED, "history", "--all", "--scope", "all", "--json"]
    assert json.loads(subprocess.check_output(command))["findings"] == alone
