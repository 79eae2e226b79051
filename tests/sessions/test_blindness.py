"""A format that has moved on is said so, with the agent's version, and never read as calm."""

import json
from contextlib import closing

import pytest

from tests.helpers import write
from tests.sessions import test_codex, test_opencode
from tests.sessions.transcripts import Transcript, history
from unreflected_daemon.daemon import store_checks
from unreflected_daemon.support.errors import UserError


def unknown_records(written):
    return written.add("turn-v2").add("turn-v2").add("turn-v2")


def unknown_tools(written):
    return written.calls("RunProgram", {"argv": "make"}, "no rule")


def unknown_blocks(written):
    return written.assistant({"type": "action"}).says([{"type": "effect"}]).says([{"type": "end"}])


def no_results(written):
    return written.assistant({"type": "tool_use", "id": "t", "name": "Bash", "input": {}})


@pytest.mark.parametrize(
    ("change", "told"),
    [
        (unknown_records, "12 of 20 records are of unknown kinds"),
        (unknown_blocks, "12 of 20 records are of unknown kinds"),
        (unknown_tools, "4 of 4 calls are of unknown tools (RunProgram)"),
        (no_results, "4 of 4 calls have no readable result"),
    ],
)
def test_one_warning_for_the_version_whose_sessions_are_not_understood(change, told):
    for number in range(4):
        Transcript(f"old{number}", days_ago=9 + number).works().save()
        change(
            Transcript(f"new{number}", days_ago=number + 1, version="3.0.1").says("go").replies()
        ).save()
    for _ in ("read", "stored"):
        (warning,) = history().warnings
        assert warning.code == "source_format_changed"
        assert warning.message.startswith("Claude Code 3.0.1 ") and told in warning.message
    assert [each for each in store_checks.agents() if each[0] == "problem" and told in each[1]]


@pytest.mark.parametrize("change", [unknown_records, unknown_tools, no_results])
def test_one_odd_session_is_no_warning(change):
    change(Transcript().says("go").replies()).save()
    assert history().warnings == []


def test_a_rollout_of_which_only_the_opening_is_known():
    test_codex.rollout("a", [("step", {"said": "go"})], cli_version="0.300.0")
    (warning,) = history().warnings
    assert (warning.code, "Codex 0.300.0" in warning.message) == ("source_not_understood", True)


def test_new_tables_beside_the_old():
    with closing(test_opencode.connect()) as db:
        test_opencode.insert(db)
        db.executescript("CREATE TABLE session_v3 (version); INSERT INTO session_v3 VALUES ('3.1')")
    (warning,) = (found := history()).warnings
    assert warning.message.startswith("OpenCode 3.1 keeps sessions in tables that are not")
    assert len(found.summaries) == 1


@pytest.mark.parametrize(
    ("agent", "record"),
    [
        ("Gemini CLI", {"sessionId": "a", "projectHash": "b"}),
        ("Qwen Code", {"type": "user", "message": {"role": "user", "parts": [{"text": "go"}]}}),
        ("other agents", {"event": "start"}),
    ],
)
def test_another_agents_transcript_is_named_as_unsupported(home, agent, record):
    with pytest.raises(UserError, match=f"{agent}.* not supported"):
        history(source=write(home / "log.jsonl", json.dumps(record) + "\n"))
