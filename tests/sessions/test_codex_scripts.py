"""Code mode, where Codex calls its tools from JavaScript, and its newer kinds of rollout."""

import json
import sys

import pytest

from tests.helpers import write
from tests.sessions.test_codex import WORK, call, event, rollout, turn
from tests.sessions.transcripts import PROJECT, history, only, outcomes, sessions, typed
from unreflected_daemon.sessions.model import Primitive
from unreflected_daemon.sessions.readers.codex_script import calls_in
from unreflected_daemon.support.marks import HINT_MARK

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


def script(number, source, *told, status="completed", printed=()):
    named = {"call_id": f"call_{number}"}
    texts = [f"Script {status}\nWall time 0.1 seconds\nOutput:\n", *printed]
    output = [{"type": "input_text", "text": text} for text in texts]
    return [
        ("response_item", {"type": "custom_tool_call", "name": "exec", "input": source, **named}),
        *told,
        ("response_item", {"type": "custom_tool_call_output", "output": output, **named}),
    ]


def ran(command, code, output="", name=None, **fields):
    item = {"type": "CommandExecution", "id": name or f"exec-{command}", "exit_code": code}
    item |= {"command": ["/bin/bash", "-lc", command], "aggregated_output": output}
    return event("item_completed", item=item | {"cwd": f"file://{PROJECT}"} | fields)


def runs(*commands):
    return "".join(f"text(await tools.exec_command({{cmd: '{each}'}}));" for each in commands)


def result(code, output=""):
    return json.dumps({"chunk_id": "1", "exit_code": code, "output": output})


def read(*records):
    return only(rollout("a", [*turn(1, "go"), *records]))


def test_a_script_spells_out_strings_constants_and_templates_but_not_comments():
    source = r"""// tools.no()
    const dir = "/a b", cmd = `ls "${dir}"\t\u00e9\``;
    await tools.one({cmd, "workdir": dir, n: 7}); text("tools.no()");
    await tools.two(String.raw`a\n`); await tools.three({cmd: `ls ${later()}`});"""
    assert calls_in(source) == [
        ("one", {"cmd": 'ls "/a b"\té`', "workdir": "/a b", "n": "7"}),
        ("two", r"a\n"),
        ("three", {"cmd": None}),
    ]


@pytest.mark.parametrize("has_events", [True, False])
def test_each_command_counts_once_with_or_without_events(has_events):
    told = [ran("make", 2, "no rule"), ran("ls", 0, "a")] * has_events
    printed = [result(2, "no rule"), result(0, "a")]
    session = read(*script(1, runs("make", "ls"), *told, printed=printed))
    assert [(c.target, c.outcome, c.exit_code, c.output) for c in session.calls] == [
        ("make", "failed", 2, "no rule"),
        ("ls", "ok", 0, "a"),
    ]


@pytest.mark.parametrize(
    ("said", "outcome"),
    [("sandbox error: command timed out", "failed"), ("exec command rejected by user", "rejected")],
)
def test_a_declined_command_goes_by_the_reason_and_counts_once(said, outcome):
    told = ran("make", -1, said, status="declined")
    error = [f"Script error:\n{said}"]
    session = read(*script(1, runs("make"), told, status="failed", printed=error))
    assert [(c.target, c.outcome, c.output) for c in session.calls] == [("make", outcome, said)]


def test_commands_of_a_loop_come_from_their_events():
    loop = "for (const cmd of todo) await tools.exec_command({cmd});"
    session = read(*script(1, loop, ran("a", 0), ran("b", 2, cwd="file:///my%20app")))
    assert outcomes(session) == [("a", "ok"), ("b", "failed")]
    assert [each.inputs for each in session.calls] == [{}, {"cwd": "/my app"}]


def test_a_failure_that_no_command_can_be_blamed_for_is_the_scripts():
    session = read(*script(1, runs("a", "b"), printed=[result(2, "bad")]))
    assert outcomes(session) == [("a", "unknown"), ("b", "unknown"), ("", "failed")]


def test_a_late_event_outweighs_what_the_script_printed():
    session = read(*script(1, runs("make"), printed=["cc a.c"]), ran("make", 2, "no rule"))
    assert outcomes(session) == [("make", "failed")]


def test_a_script_and_a_command_that_are_waited_for():
    poll = "text(await tools.write_stdin({session_id: 7}))"
    session = read(
        *script(1, runs("make"), status="running with cell ID 3"),
        *call(
            2,
            "wait",
            {"cell_id": "3"},
            script(0, "", printed=['{"session_id":7,"output":"cc\\n"}'])[1][1]["output"],
        ),
        *script(3, poll, printed=[result(2, "no rule")]),
    )
    assert [(c.outcome, c.output) for c in session.calls] == [
        ("failed", "cc\nno rule"),
        ("ok", ""),
        ("ok", ""),
    ]


@pytest.mark.parametrize(
    ("source", "error", "expected"),
    [
        ("tools.apply_patch('*** Update File: a\\n')", "apply_patch verification failed", "a"),
        (runs("pip x"), "Command blocked by PreToolUse hook: [unreflected] use uv", "pip x"),
        ("tools.shell_command({command: 'make'})", "Exit code: 2\nOutput:\nno rule", "make"),
        ("nope()", "ReferenceError: nope is not defined", ""),
    ],
)
def test_what_a_failed_script_threw(source, error, expected):
    session = read(*script(1, source, status="failed", printed=[f"Script error:\n{error}"]))
    assert outcomes(session) == [(expected, "failed")]
    assert error.endswith(session.calls[0].output)


@pytest.mark.parametrize(("code", "outcome"), [("2", "failed"), (2.0, "failed"), ("0", "ok")])
def test_an_exit_code_in_another_spelling(code, outcome):
    assert outcomes(read(*script(1, runs("make"), ran("make", code)))) == [("make", outcome)]


def test_a_patch_counts_once():
    told = event("item_completed", item={"type": "FileChange", "changes": {f"{PROJECT}/a": {}}})
    session = read(*script(1, "tools.apply_patch('*** Update File: a\\n')", told))
    assert outcomes(session) == [("a", "ok")]


def test_events_of_direct_calls_add_only_what_no_result_told():
    asks = {"cmd": "make", "sandbox_permissions": "require_escalated"}
    made, answered = call(1, "exec_command", {"cmd": "ls"}, "Process exited with code 0\nOutput:\n")
    session = read(
        *(made, ran("ls", 0, name="call_1"), answered),
        *call(2, "exec_command", asks, "Process running with session ID 7\nOutput:\n"),
        ran("make", 2, name="call_2"),
        ran("git status", 0, source="user_shell"),
        (
            "response_item",
            {"type": "message", "role": "developer", "content": f"{HINT_MARK} (a1) x"},
        ),
    )
    assert outcomes(session) == [("ls", "ok"), ("make", "failed")]
    assert session.calls[1].inputs == {"unsandboxed": "yes"}
    assert typed(session) == [("typed", "go"), ("shell", "git status")]
    assert [e.name for e in session.events if type(e) is Primitive] == ["unreflected hint a1"]


def test_neither_a_jobs_request_nor_the_review_template_is_a_prompt():
    job = only(rollout("job", WORK, source="exec"))
    assert (job.task, typed(job)) == ("fix it", [])
    review = read(event("entered_review_mode"), *turn(2, "Review…"), event("exited_review_mode"))
    assert typed(review) == [("typed", "go"), ("command", "/review")]


def test_an_approval_review_belongs_to_its_parent():
    rollout("main", WORK)
    source = {"subagent": {"other": "guardian"}}
    rollout("review", [*turn(9, "Assess."), *WORK[3:]], source=source, parent_thread_id="main")
    assert [(each.id, typed(each)) for each in sessions()] == [("main", [("typed", "fix it")])]


def test_of_an_imported_session_only_what_codex_added_counts(home):
    ledger = {"records": [{"imported_thread_id": "listed"}]}
    write(home / ".codex/external_agent_session_imports.json", json.dumps(ledger))
    rollout("listed", WORK)
    copied = [event("task_started", turn_id="external-import-turn-1"), *WORK[1:]]
    rollout("resumed", [*copied, *turn(2, "go on")])
    assert [(each.id, typed(each)) for each in sessions()] == [("resumed", [("typed", "go on")])]


def test_a_rollout_that_is_compressed_later_counts_once():
    plain = rollout("a", WORK)
    assert len(sessions()) == 1
    plain.with_suffix(".jsonl.zst").write_bytes(zstd.compress(plain.read_bytes()))
    plain.unlink()
    assert [outcomes(each) for each in sessions()] == [[("go vet", "failed")]]


def test_a_damaged_compressed_rollout_is_read_as_far_as_it_goes():
    plain = rollout("a", WORK)
    whole = zstd.compress(plain.read_bytes() + b"\n")
    plain.with_suffix(".jsonl.zst").write_bytes(whole + whole[:20])
    plain.rename(plain.with_name("b.jsonl.zst"))
    found = history()
    assert [each.tool_errors for each in found.summaries] == [1]
    assert {each.code for each in found.warnings} == {"source_partly_read", "source_not_understood"}
