"""What later stages need of a digest: whole commands, last words, context, folders, hints."""

import pytest

from tests.sessions.transcripts import PROJECT, Transcript, only, outcomes, typed
from unreflected_daemon.sessions import tools
from unreflected_daemon.sessions.model import Primitive, Reply
from unreflected_daemon.support.marks import HINT_MARK
from unreflected_daemon.support.shell import commands_of

HINT = f"{HINT_MARK} (a1b2) error: use `uv run`"


def hints(session):
    return [e.name for e in session.events if type(e) is Primitive and "hint" in e.name]


def test_a_long_command_is_kept_whole():
    command = f"git commit -m '{'words; more | ' * 3000}' && git push"
    assert outcomes(only(Transcript().says("go").runs(command).save())) == [(command, "ok")]


@pytest.mark.parametrize(
    "command",
    ["git commit -m '{}' && git push | tail", "git apply <<EOF && git push | tail\n{}\nEOF"],
)
def test_a_command_past_the_limit_still_parses_alike(command):
    command = command.format("rm -r x; it is | prose\n" * (tools.COMMAND_LIMIT // 20))
    kept = tools.describe("Bash", {"command": command}).target
    assert len(kept) <= tools.COMMAND_LIMIT < len(command)
    assert [(each.follows, each.words[:2]) for each in commands_of(kept)] == [
        (each.follows, each.words[:2]) for each in commands_of(command)
    ]


def test_a_long_reply_keeps_its_opening_and_its_last_words_but_no_cut_token():
    token = "ghp_" + "a1B2" * 250
    said = f"I looked. {'Detail. ' * 500}{token} Shall I push?"
    (reply,) = [e for e in only(Transcript().replies(said).save()).events if type(e) is Reply]
    assert reply.text.startswith("I looked.") and reply.text.endswith("\n…\nShall I push?")


def test_the_first_call_of_a_reply_carries_its_context():
    written = Transcript(gitBranch="topic").says("go")
    usage = {"input_tokens": 5, "cache_read_input_tokens": 900, "cache_creation_input_tokens": 95}
    for number in range(2):
        block = {"type": "tool_use", "id": f"t{number}", "name": "Read", "input": {}}
        written.add("assistant", message={"id": "m", "content": [block], "usage": usage})
    session = only(written.save())
    assert [(call.context, call.cached) for call in session.calls] == [(1000, 900), (None, None)]
    assert session.branch == "topic"


def test_a_command_keeps_its_folder_where_that_is_not_the_sessions():
    written = Transcript().says("go").runs("cd web")
    written.cwd += "/web"
    written.runs("npm test").calls("Shell", {"command": "ls", "working_directory": "api"})
    assert [call.inputs.get("cwd") for call in only(written.save()).calls] == [
        None,
        f"{PROJECT}/web",
        f"{PROJECT}/api",
    ]


def test_a_hint_is_noted_each_time_and_is_neither_an_error_nor_a_prompt():
    context = {"type": "hook_additional_context", "content": [HINT], "hookName": "PostToolUse"}
    written = Transcript().says(f"go\n{HINT}").runs("make | tail", f"built\n{HINT}")
    session = only(
        written.add("attachment", attachment=context).add("attachment", attachment=context).save()
    )
    assert hints(session) == ["unreflected hint a1b2"] * 4
    assert typed(session) == [("typed", "go")]
    assert [(call.outcome, call.output) for call in session.calls] == [("ok", "built")]
