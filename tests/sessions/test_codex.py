import json
from pathlib import Path

import pytest

from tests.helpers import write
from tests.sessions.transcripts import PROJECT, Transcript, history, only, outcomes, sessions, typed
from unreflected_daemon.sessions.model import Interrupt


def event(kind, **fields):
    return "event_msg", {"type": kind, **fields}


def call(number, name, arguments, output):
    named = {"call_id": f"call_{number}"}
    return [
        (
            "response_item",
            {"type": "function_call", "name": name, "arguments": json.dumps(arguments), **named},
        ),
        ("response_item", {"type": "function_call_output", "output": output, **named}),
    ]


def turn(number, text):
    item = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}
    started = event("task_started", turn_id=f"turn-{number}")
    return [started, ("response_item", item), event("user_message", message=text)]


def rollout(name, records, day=1, root=".codex/sessions", **meta):
    records = [("session_meta", {"id": name, "cwd": PROJECT, "source": "cli", **meta}), *records]
    lines = (
        json.dumps(
            {"timestamp": f"2026-04-0{day}T10:00:{second:02}Z", "type": kind, "payload": payload}
        )
        for second, (kind, payload) in enumerate(records)
    )
    return write(Path.home() / root / f"2026/04/rollout-{name}.jsonl", "\n".join(lines))


WORK = [
    *turn(1, "fix it"),
    *call(
        1,
        "shell_command",
        {"command": "go vet"},
        "Exit code: 1\nWall time: 1 seconds\nOutput:\nbad",
    ),
]


def test_outcomes_come_from_the_headers():
    usage = {"input_tokens": 100, "cached_input_tokens": 60, "output_tokens": 8}
    counted = event("token_count", info={"last_token_usage": usage, "total_token_usage": usage})
    records = [
        *WORK,
        counted,
        counted,
        *call(
            2, "exec_command", {"cmd": "make"}, "Process running with session ID 7\nOutput:\ncc\n"
        ),
        *call(3, "write_stdin", {"session_id": 7}, "Process exited with code 2\nOutput:\nno rule"),
        *call(4, "shell", {"command": ["bash", "-lc", "rm x"]}, "exec command rejected by user"),
        *call(
            5, "apply_patch", {"input": "*** Update File: a\n"}, "apply_patch verification failed"
        ),
        event("turn_aborted", reason="interrupted"),
        *turn(2, "stop"),
        *call(6, "shell", {"command": ["ls", "a b"]}, '{"output":"","metadata":{"exit_code":0}}'),
    ]
    session = only(rollout("a", records))
    assert outcomes(session) == [
        ("go vet", "failed"),
        ("make", "failed"),
        ("", "ok"),
        ("rm x", "rejected"),
        ("a", "failed"),
        ("ls 'a b'", "ok"),
    ]
    assert [each.output for each in session.calls[:2]] == ["bad", "cc\nno rule"]
    assert typed(session) == [("typed", "fix it"), ("typed", "stop")]
    assert (session.tokens.input, session.tokens.cache_read, session.calls[0].tokens) == (40, 60, 8)


def test_an_interrupt_and_a_rollout_without_prompt_events():
    records = [record for record in WORK if record[1]["type"] != "user_message"]
    session = only(rollout("a", [*records, event("turn_aborted", reason="interrupted")]))
    assert (typed(session), type(session.events[-1])) == ([("typed", "fix it")], Interrupt)


def test_a_fork_drops_the_restamped_copy_but_a_lookalike_does_not():
    rollout("parent", WORK)
    rollout("fork", [*WORK, *turn(2, "more")], day=2, forked_from_id="parent")
    rollout("alike", WORK, day=3)
    assert [(s.id, s.task, len(s.calls)) for s in sessions()] == [
        ("alike", "fix it", 1),
        ("fork", "more", 0),
        ("parent", "fix it", 1),
    ]


def test_agents_are_merged_and_a_subagent_joins_its_parent(home, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(home / "moved"))
    Transcript().works().save()
    rollout("job", WORK, root="moved/archived_sessions", source="exec")
    spawned = {"subagent": {"thread_spawn": {"parent_thread_id": "job"}}}
    rollout("child", WORK, root="moved/sessions", source=spawned)
    assert {(s.agent, s.automated, s.tool_calls) for s in history().summaries} == {
        ("claude", False, 1),
        ("codex", True, 2),
    }


def test_a_lost_worktree_is_placed_by_its_repository_address(home):
    (project := home / "app/.git").mkdir(parents=True)
    git = {"repository_url": "git@example.invalid:app.git"}
    rollout("main", WORK, cwd=str(project.parent), git=git)
    rollout("lost", WORK, day=2, cwd="/gone/feature", git=git)
    assert [summary.id for summary in history(project.parent).summaries] == ["lost", "main"]


@pytest.mark.parametrize(
    ("output", "by_policy"),
    [
        ("exec command rejected by user", False),
        ("`rm -r build` rejected: blocked by policy", True),
        ("approval policy is Never; reject command", True),
    ],
)
def test_a_refusal_says_whose_it_was(output, by_policy):
    records = [*WORK, *call(2, "exec_command", {"cmd": "rm -r build"}, output)]
    refused = only(rollout("a", records)).calls[-1]
    assert (refused.outcome, refused.by_policy) == ("rejected", by_policy)
