"""A growing transcript is read from where the last reading stopped, to the same result."""

import json
import os
import pickle
import random

import msgspec
import pytest

from tests.sessions import test_codex as codex
from tests.sessions import test_codex_scripts as scripts
from tests.sessions.test_claude_harness import STARTED, notice
from tests.sessions.transcripts import Transcript, only, sessions
from unreflected_daemon.sessions import builder, refresh
from unreflected_daemon.sessions.digest import Body, unpack
from unreflected_daemon.sessions.readers import READERS, claude_transcript, growing
from unreflected_daemon.sessions.readers.base import Reading, Source
from unreflected_daemon.support import program

SECRET = "ghp_" + "a1B2" * 9


def claude_lines(chance):
    hook = {"type": "hook_progress", "hookName": "Stop", "command": f"lint --token {SECRET}"}
    steps = [
        lambda t: t.works(f"go {chance.randrange(3)}"),
        lambda t: t.runs("make", STARTED),
        lambda t: t.says(notice("failed", "failed with exit code 2")),
        lambda t: t.add("queue-operation", operation="enqueue", content=f"use {SECRET}"),
        lambda t: t.add("queue-operation", operation="popAll", content=f"use {SECRET}"),
        lambda t: t.says(f"use {SECRET}"),
        lambda t: t.add("progress", data=hook),
        lambda t: t.add("ai-title", aiTitle=f"Use {SECRET}"),
        lambda t: t.says("[Request interrupted by user]"),
    ]
    written = Transcript().works()
    for _ in range(40):
        chance.choice(steps)(written)
    return written.text()


def codex_lines(chance):
    counted = {"last_token_usage": {"input_tokens": 100, "output_tokens": 8}}
    running = f"Process running with session ID 7\nOutput:\n{SECRET}"
    steps = [
        lambda n: codex.turn(n, "go"),
        lambda n: scripts.script(n, scripts.runs("make"), scripts.ran("make", 2, name=f"e{n}")),
        lambda n: scripts.script(n, scripts.runs("ls"), printed=[scripts.result(0, SECRET)]),
        lambda n: scripts.script(n, "later()", status="running with cell ID 1", printed=[SECRET]),
        lambda n: codex.call(n, "exec_command", {"cmd": "make"}, running),
        lambda n: codex.call(n, "write_stdin", {"session_id": 7}, "Process exited with code 1\n"),
        lambda n: [codex.event("token_count", info=counted)],
    ]
    records = [record for number in range(40) for record in chance.choice(steps)(number)]
    return codex.rollout("a", records).read_text() + "\n"


def read(path, agent, earlier=None):
    reading = Reading(Source(str(path), agent))
    reading.may_grow, reading.earlier = True, earlier.body if earlier else b""
    (digest,) = READERS[agent].read(reading)
    return digest, reading.notice()


def meaning(digest, notice):
    head = digest and msgspec.structs.replace(digest.head, checksum=0)
    return head, digest and unpack(digest.head, digest.body), notice


@pytest.fixture
def taken(monkeypatch):
    """The numbers of the lines of Claude Code's that are read."""
    numbers, take = [], claude_transcript._Transcript.take
    monkeypatch.setattr(
        claude_transcript._Transcript,
        "take",
        lambda self, line, record: (numbers.append(line), take(self, line, record)),
    )
    return numbers


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(("agent", "make"), [("claude", claude_lines), ("codex", codex_lines)])
def test_any_growth_reads_like_the_whole(home, monkeypatch, agent, make, seed):
    monkeypatch.setattr(builder, "_BATCH", 8)
    chance, path, digest = random.Random(seed), home / "one.jsonl", None
    resumed, resume = [], growing._resumed
    monkeypatch.setattr(growing, "_resumed", lambda at: resumed.append(resume(at)) or resumed[-1])
    lines = make(chance).encode().splitlines(keepends=True)
    lines.insert(chance.randrange(2, len(lines)), b"damaged\n")
    for count in sorted(chance.sample(range(1, len(lines)), 20)):
        half_written = lines[count][: chance.choice([0, 0, 0, 20, -1])]
        path.write_bytes(b"".join(lines[:count]) + half_written)
        digest, told = read(path, agent, digest)
        assert meaning(digest, told) == meaning(*read(path, agent))
        if digest:
            assert SECRET.encode() not in digest.body
    assert len(list(filter(None, resumed))) > 3


def test_only_what_was_appended_is_read(monkeypatch, taken):
    monkeypatch.setattr(refresh, "_WORTH_A_BOOKMARK", 0)
    written = Transcript().works()
    path = written.save()
    sessions()
    with path.open("a") as file:
        file.write(json.dumps(written.says("more").records[-1]) + "\n")
    assert [prompt.text for prompt in sessions()[0].prompts] == ["add a test", "more"]
    assert taken == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    "rewritten", [Transcript().works("add a task").says("more"), Transcript().says("add a task")]
)
def test_a_rewritten_or_truncated_file_is_read_again(monkeypatch, rewritten):
    monkeypatch.setattr(refresh, "_WORTH_A_BOOKMARK", 0)
    only(path := Transcript().works("add a test").save())
    path.write_text(rewritten.text())
    assert only(path).task == "add a task"


@pytest.mark.parametrize(
    "spoil",
    [
        lambda mark: mark._replace(reader=pickle.dumps(os.getcwd)),
        lambda mark: mark._replace(reader=mark.reader[:-40]),
        lambda mark: mark._replace(reader=mark.reader.replace(b"session_ids", b"session_old")),
        lambda mark: mark._replace(version=mark.version + 1),
        lambda mark: mark[1:],
    ],
    ids=["names a function", "cut", "another reader's", "newer", "older"],
)
def test_a_bad_bookmark_only_costs_a_whole_reading(taken, spoil):
    path = (written := Transcript().works()).save()
    digest, _ = read(path, "claude")
    body = msgspec.msgpack.decode(digest.body, type=Body)
    mark = msgspec.msgpack.decode(body.bookmark, type=growing._Bookmark)
    body.bookmark = msgspec.msgpack.encode(spoil(mark))
    path.write_text(written.says("more").text())
    result = read(path, "claude", digest._replace(body=msgspec.msgpack.encode(body)))
    assert taken[4:][-5:] == [1, 2, 3, 4, 5]
    assert meaning(*result) == meaning(*read(path, "claude"))


@pytest.mark.parametrize("thing", [os.getcwd, msgspec.defstruct, refresh.Store, growing.read])
def test_a_bookmark_holds_nothing_but_a_readers_parts(thing):
    with pytest.raises(pickle.UnpicklingError):
        growing._Unpickler(pickle.dumps(thing), Body([], [], b"")).load()


def test_a_bookmark_is_dropped_when_a_reader_is_rewritten(monkeypatch, taken):
    """An upgrade from git keeps the version number."""
    path = (written := Transcript().works()).save()
    digest, _ = read(path, "claude")
    modified = os.path.getmtime
    monkeypatch.setattr(os.path, "getmtime", lambda name: modified(name) + ("claude.py" in name))
    monkeypatch.setattr(program, "stamp", program.stamp.__wrapped__)
    path.write_text(written.says("more").text())
    read(path, "claude", digest)
    assert taken[4:] == [1, 2, 3, 4, 5]
