"""What Claude Code itself writes: messages that are not the person's, and late results."""

import pytest

from tests.sessions.transcripts import Transcript, only, outcomes, sessions, typed
from unreflected_daemon.sessions.model import Interrupt

REFUSED = "The user doesn't want to proceed with this tool use."
STARTED = "Command running in background with ID: b1. Output is being written to: /tmp/b1"


def notice(status, ending):
    summary = f'<summary>Background command "exit code 9" {ending}</summary>'
    told = f"<task-id>b1</task-id>\n<status>{status}</status>\n{summary}"
    return f"<task-notification>\n{told}\n</task-notification>"


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("Never run the migrations.", {"origin": {"kind": "peer"}}),
        ("Go on.", {"rowSource": "harness"}),
        ("<build-watch-event>A check failed.</build-watch-event>", {}),
        ("Another Claude session sent a message:\n<teammate-message>Hi</teammate-message>", {}),
    ],
)
def test_a_message_that_nobody_typed(text, fields):
    written = Transcript().works("go").says(text, **fields).says("<my-card></my-card> is too wide")
    assert [text for _, text in typed(only(written.save()))] == [
        "go",
        "<my-card></my-card> is too wide",
    ]


def test_a_queued_message_is_withdrawn_when_its_delivery_names_another_writer():
    written = Transcript().works("go")
    for text, writer in (("Skip the tests.", "peer"), ("Use tabs.", "human")):
        for operation in ("enqueue", "remove"):
            written.add("queue-operation", operation=operation, content=text)
        delivery = {"type": "queued_command", "prompt": text, "origin": {"kind": writer}}
        written.add("attachment", attachment=delivery)
    assert typed(only(written.save())) == [("typed", "go"), ("queued", "Use tabs.")]


def test_a_wish_to_clarify_is_no_reason():
    said = f"{REFUSED} the user said:\nThe user wants to clarify these questions.\nAsk."
    session = only(Transcript().says("go").calls("AskUserQuestion", {}, said, True).save())
    assert (typed(session), outcomes(session)) == ([("typed", "go")], [("", "rejected")])


def test_a_headless_slash_command_is_automated():
    command = "<command-message>tidy</command-message>\n<command-name>/tidy</command-name>"
    assert only(Transcript(entrypoint="sdk-cli").says(command).replies().save()).automated


def test_escape_during_a_command_is_an_interrupt():
    said = f"{REFUSED} Correction to the text above: this call was stopped while running."
    written = Transcript().says("go").runs("sleep 9", said, True)
    session = only(written.says("[Request interrupted by user for tool use]").save())
    assert (outcomes(session), type(session.events[-1])) == ([("sleep 9", "cancelled")], Interrupt)


def test_a_command_that_times_out_has_failed():
    said = "Command did not complete within its 120s timeout and was moved to the background (ID: b"
    (call,) = only(Transcript().says("go").runs("make", said).save()).calls
    assert (call.outcome, call.output) == ("failed", said[:48])


@pytest.mark.parametrize(
    ("told", "outcome", "code"),
    [
        ("", "unknown", None),
        (notice("completed", "completed (exit code 0)"), "ok", None),
        (notice("failed", "failed with exit code 2"), "failed", 2),
        (notice("killed", "was stopped"), "cancelled", None),
    ],
)
def test_a_background_command_ends_as_its_notice_says(told, outcome, code):
    written = Transcript().says("go").runs("make", STARTED)
    (call,) = only(written.add("queue-operation", operation="enqueue", content=told).save()).calls
    assert (call.outcome, call.exit_code) == (outcome, code)


def test_a_poll_brings_a_background_commands_output():
    polled = "<task_id>b1</task_id><status>failed</status><exit_code>2</exit_code><output>no rule"
    written = Transcript().says("go").runs("make", STARTED).calls("TaskOutput", {}, polled)
    call, _ = only(written.says(notice("failed", "failed with exit code 2")).save()).calls
    assert (call.outcome, call.output) == ("failed", "no rule")


def test_a_fork_that_copies_a_prompt_without_its_queue_record_counts_it_once():
    original = (
        Transcript("one").works("go").add("queue-operation", operation="enqueue", content="more")
    )
    original.says("more").replies().save()
    original.records = [r for r in original.records if r["type"] != "queue-operation"]
    original.name = "two"
    original.says("elsewhere").replies().save()
    assert [[text for _, text in typed(each)] for each in sessions()] == [
        ["elsewhere"],
        ["go", "more"],
    ]
