import json
from pathlib import Path

import pytest

from tests.helpers import write
from tests.sessions.transcripts import (
    PROJECT,
    Transcript,
    history,
    ids,
    only,
    outcomes,
    sessions,
    typed,
)
from unreflected_daemon.sessions.model import MODEL_CALL_MARK, Interrupt, Primitive

REFUSAL = "The user doesn't want to proceed with this tool use. The tool use was rejected."


def primitives(session):
    return [(e.kind, e.name, e.error) for e in session.events if type(e) is Primitive]


def test_a_call_knows_its_place_cost_and_result():
    session = only(path := Transcript().works().add("ai-title", aiTitle="Tests").save())
    (call,) = session.calls
    assert (session.id, session.title, session.task) == ("one", "Tests", "add a test")
    assert (call.kind, call.outcome, call.exit_code) == ("shell", "failed", 2)
    assert (call.output, call.seconds, call.tokens) == ("error: no rule", 10, 10)
    assert (session.sources[call.source], call.line, call.result_line) == (str(path), 2, 3)


def test_the_harness_is_not_the_person():
    transcript = (
        Transcript()
        .says("Implement the following plan:\n\n# Faster builds\nSteps…")
        .replies()
        .says("Expanded skill body", isMeta=True)
        .says("Earlier we saw errors", isCompactSummary=True)
        .says("<local-command-stdout>ok</local-command-stdout>")
        .says("<task-notification>done</task-notification>")
        .says("Tool loaded.")
        .says("<ide_opened_file>a.py</ide_opened_file>\nrename it")
        .says("<command-name>/review</command-name>\n<command-args>12</command-args>")
        .says("<bash-input>ls</bash-input>")
    )
    session = only(transcript.save())
    assert typed(session) == [("typed", "rename it"), ("command", "/review 12"), ("shell", "ls")]
    assert session.title == "Faster builds"
    assert primitives(session) == [("command", "review", None)]


def test_what_is_typed_in_mid_turn_counts_once_unless_taken_back():
    def queue(operation, content=None):
        transcript.add("queue-operation", operation=operation, content=content)

    transcript = Transcript().works()
    queue("enqueue", "use pnpm")
    queue("remove")
    queue("enqueue", "then commit")
    queue("enqueue", "never mind")
    queue("popAll", "never mind")
    queue("enqueue", '{"task_id": "b1"}')
    transcript.replies().says("then commit").replies().says("use pnpm")
    assert typed(only(transcript.save()))[1:] == [
        ("queued", "use pnpm"),
        ("queued", "then commit"),
        ("typed", "use pnpm"),
    ]


def test_a_rejection_carries_its_reason_and_is_not_also_an_interrupt():
    session = only(
        Transcript()
        .says("clean up")
        .runs("rm -r build", f"{REFUSAL} To tell you how to proceed, the user said:\nkeep it", True)
        .says("[Request interrupted by user for tool use]")
        .says("go on")
        .runs("git push", "This command requires approval", True)
        .runs("ls", "<tool_use_error>Sibling tool call errored</tool_use_error>", True)
        .replies()
        .says("[Request interrupted by user]")
        .save()
    )
    assert [call.outcome for call in session.calls] == ["rejected", "rejected", "cancelled"]
    assert [call.refused_by_user for call in session.calls] == [True, False, False]
    assert session.events[2].text == "keep it" and session.events[2].via == "rejection"
    assert [event.line for event in session.events if type(event) is Interrupt] == [11]


def test_skills_and_hooks_with_their_errors():
    running = {"type": "hook_progress", "hookName": "PostToolUse:Edit", "command": "fmt.sh"}
    session = only(
        Transcript()
        .says("commit")
        .calls(
            "Skill", {"skill": "ship"}, "<tool_use_error>Unknown skill: ship</tool_use_error>", True
        )
        .calls(
            "Write",
            {"file_path": "a.md"},
            "PreToolUse:Write hook error: [check.py]: no title",
            True,
        )
        .add("progress", data=running)
        .add("progress", data=running)
        .add("progress", data={**running, "exitCode": 1, "stderr": "fmt: bad syntax"})
        .add("system", subtype="stop_hook_summary", hookErrors=["tests are red"])
        .add(
            "attachment", attachment={"type": "skill_listing", "content": "- a:b: Does it\n- c: x"}
        )
        .save()
    )
    assert outcomes(session) == [("ship", "failed"), ("a.md", "failed")]
    assert primitives(session) == [
        ("skill", "ship", "Unknown skill: ship"),
        ("hook", "check.py", "no title"),
        ("hook", "fmt.sh", None),
        ("hook", "fmt.sh", "fmt: bad syntax"),
        ("hook", "Stop", "tests are red"),
    ]
    assert session.offered == ["a:b", "c"]


def test_tokens_count_once_for_a_reply_of_several_lines():
    transcript = Transcript().says("look")
    for number, tokens in enumerate((2, 60)):
        block = {"type": "tool_use", "id": f"c{number}", "name": "Read", "input": {}}
        transcript.assistant(block, reply="same", tokens=tokens)
    session = only(transcript.save())
    assert (session.tokens.input, session.tokens.output) == (100, 60)
    assert [(call.tokens, call.outcome) for call in session.calls] == [(30, "unknown")] * 2


@pytest.mark.parametrize("file", ["one/subagents/agent-a.jsonl", "agent-a.jsonl"])
def test_a_subagent_follows_the_call_that_started_it(file):
    parent = Transcript().says("survey").calls("Task", {"description": "scout", "prompt": "Look"})
    child = Transcript(isSidechain=True)
    child.clock = parent.clock
    child.says("Look").runs("ls")
    parent.runs("make").save()
    path = child.save(file=file)
    (session,) = sessions()
    assert [(call.target, call.subagent) for call in session.calls] == [
        ("scout", False),
        ("ls", True),
        ("make", False),
    ]
    assert session.sources[session.calls[1].source] == str(path)


def test_a_fork_keeps_only_its_own_work():
    original = Transcript("original").works()
    original.save()
    original.name = "fork"
    original.records = [{**record, "sessionId": "fork"} for record in original.records]
    original.says("now the docs").runs("make docs").save()
    fork, first = sessions()
    assert (first.id, outcomes(first), first.tokens.output) == (
        "original",
        [("make test", "failed")],
        20,
    )
    assert (fork.task, outcomes(fork), fork.tokens.output) == (
        "now the docs",
        [("make docs", "ok")],
        10,
    )
    assert [summary.tool_calls for summary in history().summaries] == [1, 1]


def test_records_appended_again_on_resuming_count_once():
    transcript = Transcript().works()
    transcript.records *= 2
    session = only(transcript.save())
    assert (len(session.prompts), len(session.calls), session.tokens.output) == (1, 1, 20)


def test_ids_that_merely_repeat_lose_nothing():
    for day in (1, 2, 3):
        Transcript("same", days_ago=day).works().save(file=f"export{day}.jsonl")
    assert [(s.id, s.tool_errors) for s in history().summaries] == [
        ("same~3", 1),
        ("same~2", 1),
        ("same", 1),
    ]


def test_a_simplified_export_is_paired_by_order_and_judged_by_its_text(tmp_path):
    def calls(*commands):
        blocks = [{"type": "tool_use", "name": "Bash", "input": {"command": c}} for c in commands]
        return {"type": "assistant", "message": {"content": blocks}}

    def result(text):
        return {"type": "user", "message": {"content": [{"type": "tool_result", "content": text}]}}

    records = [
        {"type": "user", "message": "fix the login"},
        calls("npm test", "npm run lint"),
        result("TypeError: verify is not a function"),
        result("0 errors"),
        calls("cat log"),
        {"type": "tool_result", "content": "Error: from yesterday"},
    ]
    session = only(write(tmp_path / "x.jsonl", "\n".join(map(json.dumps, records))))
    assert outcomes(session) == [("npm test", "failed"), ("npm run lint", "ok"), ("cat log", "ok")]
    assert (session.project, session.started_at, session.tokens) == (None, None, None)


def test_automation_and_our_own_model_calls():
    Transcript("cron", entrypoint="sdk-cli").works("nightly check").save()
    Transcript("ours").works(f"{MODEL_CALL_MARK} Reword this").save()
    Transcript("empty").says("<command-name>/clear</command-name>").save()
    (session,) = sessions()
    assert (session.automated, session.task, session.prompts) == (True, "nightly check", [])


def test_the_index_supplies_prompts_only_where_no_transcript_does():
    kept = Transcript("kept").works()
    kept.save()
    now = kept.clock.timestamp() * 1000
    entries = [
        {"display": "add a test", "timestamp": now, "sessionId": "kept"},
        {"display": "add a test", "timestamp": now},
        {"display": "deploy it", "timestamp": now - 9e9, "sessionId": "deleted"},
    ]
    lines = "".join(json.dumps({**entry, "project": PROJECT}) + "\n" for entry in entries)
    write(Path.home() / ".claude/history.jsonl", lines)
    assert ids() == ["kept", "deleted"]
    assert typed(sessions()[1]) == [("typed", "deploy it")]


def test_a_long_session_is_whole():
    transcript = Transcript().says("loop")
    for number in range(4500):
        transcript.runs(f"step {number}", "Exit code 1", number % 2 == 1)
    transcript.save()
    assert history().summaries[0].tool_errors == 2250
    assert [call.target for call in sessions()[0].calls] == [f"step {n}" for n in range(4500)]
