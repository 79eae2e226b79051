"""One Claude Code transcript, record by record."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import msgspec

from unreflected_daemon.sessions.builder import Builder
from unreflected_daemon.sessions.digest import Digest
from unreflected_daemon.sessions.readers import claude_text as wording
from unreflected_daemon.sessions.readers import growing, jsonl
from unreflected_daemon.sessions.readers.base import (
    Reading,
    as_dict,
    as_list,
    as_text,
    moment,
    stem,
    text_of,
)
from unreflected_daemon.sessions.readers.claude_background import POLLS, Background
from unreflected_daemon.sessions.readers.claude_queue import Queue
from unreflected_daemon.sessions.readers.claude_records import (
    NOTHING,
    Block,
    Detail,
    Message,
    Record,
    failure_of,
    is_bookkeeping,
    text_in,
)
from unreflected_daemon.support.redact import redact

_DECODER = msgspec.json.Decoder(Record)
_MOST_ROUTINE = 1000
_BLOCKS = ("thinking", "redacted_thinking", "image", "document")  # known, and passed over


class _Transcript:
    def __init__(self, reading: Reading) -> None:
        self.name = stem(reading.path)
        self.out = Builder("claude", self.name)
        self.session_ids: dict[str, None] = {}
        self.is_subagent: bool | None = None
        self.queue = Queue(self.out)
        self.background = Background()
        self.summaries: dict[str, str] = {}
        self.titles = ["", "", ""]  # the person's, the model's, an old summary
        # Half of all records say that a hook ran. Those like one already seen are passed over.
        self.routine: dict[tuple[str, str | None], Detail] = {}
        self.forked = self.headless = False
        self.fed_through_queue = False
        self.followed_up = False

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"routine": {}}  # only a shortcut, and not redacted

    def enter(self, line: int, record: Record) -> None:
        origin = record.forked_from.message_uuid if record.forked_from else record.uuid
        origin = origin or record.operation
        identity = f"{origin}{record.timestamp}" if origin and record.timestamp else ""
        self.out.move_to(line, moment(record.timestamp), identity)
        self.out.subagent, self.out.folder = record.is_sidechain, record.cwd

    def message(self, line: int, record: Record, role: str) -> None:
        out, message = self.out, record.message
        self.enter(line, record)
        self.session_ids[record.session_id] = None
        self.forked |= record.forked_from is not None
        if self.is_subagent is not False:
            self.is_subagent = record.is_sidechain
        if record.uuid in self.summaries:
            self.titles[2] = self.summaries[record.uuid]
        if not isinstance(message, Message):
            message = Message(content=message or text_in(record.content))
        content = [message.content] if isinstance(message.content, str) else message.content
        reply = (message.id or f"line {line}") if role == "assistant" else ""
        if reply and (usage := message.usage):
            cached = usage.cache_read_input_tokens or 0, usage.cache_creation_input_tokens or 0
            out.usage(reply, usage.input_tokens, usage.output_tokens, *cached)
        texts = list(self.blocks(record, content, reply))
        if reply:
            out.answered = True
        elif texts and not record.is_compact_summary:
            self.said(record, "\n".join(filter(None, map(wording.without_asides, texts))))

    def blocks(self, record: Record, content: Sequence[Block | str], reply: str) -> Iterator[str]:
        """Take a message's blocks, and hand on the texts that are in the user's role."""
        is_models = not isinstance(record.message, Message) or record.message.model != "<synthetic>"
        for block in content:
            if isinstance(block, str) or block.type == "text":
                text = block if isinstance(block, str) else block.text
                if not reply:
                    yield text
                elif is_models:
                    self.out.reply(text)
            elif block.type == "tool_use":
                self.out.call(block.name, block.input, block.id, reply)
            elif block.type == "tool_result":
                self.result(record, block)
            elif block.type not in _BLOCKS and block is content[0]:
                self.out.head.unknown_records += 1

    def result(self, record: Record, block: Block) -> None:
        if (call := self.out.answer(block.tool_use_id)) is None:
            return
        failed = block.is_error
        if failed is None and record.version and block.tool_use_id:
            failed = False  # Claude Code itself flags every failure; a simplified export may not
        if call.name in POLLS:
            self.background.hear(text_in(block.content), self.out.line, call.target)
        if failed is False and call.kind != "shell":
            call.outcome = "ok"
            return
        text = text_in(block.content)
        if not (text.startswith("Command ") and self.background.takes(call, text)):
            wording.settle(self.out, call, text, failed)

    def is_notice(self, text: str, origin: object = None) -> bool:
        """Whether a message is not the person's. It may tell how a command ended."""
        if wording.is_persons(origin) and not wording.is_harness(text):
            return False
        self.background.hear(text, self.out.line)
        self.out.without_hints(text)
        self.queue.disown(text)
        return True

    def said(self, record: Record, text: str) -> None:
        out = self.out
        if text.startswith(wording.HOOK_FEEDBACK):
            event, _, message = text.partition(":")
            if not event.startswith("Stop"):  # a stop hook's summary record repeats this
                wording.hook_failed(out, "hook", message.strip().removeprefix("- "))
        elif text.startswith(wording.UNKNOWN_COMMAND):
            out.primitive("command", text.partition(":")[2].strip().partition("\n")[0], text)
        elif self.is_notice(text, record.origin) or record.is_meta:
            is_first = not (out.answered or out.head.task)
            self.headless |= is_first and text.startswith(wording.FROM_TEAMMATE)
        elif text.startswith(wording.INTERRUPTED):
            out.interrupt()
        elif record.prompt_source != "system":
            self.asked(record, text)

    def asked(self, record: Record, text: str) -> None:
        out = self.out
        if record.is_sidechain:
            out.request(text)
        elif text.startswith(wording.PLAN):
            out.request(text)
            heading = text[len(wording.PLAN) :].strip().partition("\n")[0]
            out.head.title = out.head.title or redact(heading.lstrip("# "))
        elif text.startswith("<command-") and (name := wording.tagged(text, "command-name")):
            arguments = wording.tagged(text, "command-args")
            if text.startswith("<command-message>"):  # one that sets the agent to work
                self.followed_up |= out.answered
                self.headless |= record.entrypoint.startswith("sdk") and not out.answered
                out.request(f"/{name.lstrip('/')} {arguments}")
            out.command(name, arguments)
        elif text.startswith("<bash-input>"):
            out.prompt(wording.tagged(text, "bash-input"), "shell")
        elif record.row_source != "harness":
            self.typed(record, text)

    def typed(self, record: Record, text: str) -> None:
        out = self.out
        out.stop_waiting()
        if not out.answered and not out.head.task:
            # Where no entry point is named, a program's first prompt is known by being queued and
            # a plain string. An editor's is queued too, but is a list of blocks.
            is_plain = isinstance(record.message, Message) and type(record.message.content) is str
            by_program = record.prompt_source == "sdk" or (
                self.fed_through_queue and is_plain and bool(record.version)
            )
            if record.entrypoint.startswith("sdk") if record.entrypoint else by_program:
                self.headless = True
                out.request(text)
                return
        if self.is_sent_again(text):
            return
        self.followed_up = True
        out.prompt(self.queue.rest_of(text))

    def is_sent_again(self, text: str) -> bool:
        """A scheduler resumes its session with the order that began it."""
        return self.headless and self.out.repeats_request(text)

    def queued(self, line: int, record: Record) -> None:
        content = jsonl.loads(record.content)
        if not self.out.answered and not self.out.head.task:
            self.fed_through_queue = True
        elif record.operation == "enqueue":
            self.enter(line, record)
            self.enqueue(text_of(content))
        elif record.operation == "popAll":
            self.queue.pop_all(text_of(content))
        elif record.operation == "remove":
            self.queue.take_all()

    def enqueue(self, text: str) -> None:
        text = wording.without_asides(text)
        # A slash command gets a record of its own when it runs.
        is_command = re.match(r"/[\w:-]+(?:\s|$)", text)
        if not (is_command or self.is_notice(text) or self.is_sent_again(text)):
            self.queue.add(text)

    def hook(self, line: int, record: Record, detail: Detail) -> None:
        if failure := failure_of(detail):
            self.enter(line, record)
            wording.hook_failed(self.out, *failure)
            return
        if len(self.routine) < _MOST_ROUTINE:
            self.routine[detail.hook_name, detail.command] = detail
        name = detail.command
        if name and name != "callback" and not self.out.has_used("hook", name):
            self.enter(line, record)
            self.out.uses("hook", name)

    def attachment(self, line: int, record: Record, detail: Detail) -> None:
        self.enter(line, record)
        if detail.type == "skill_listing":
            names = re.findall(r"(?m)^- ([\w:.-]+?)(?:: |$)", text_in(detail.content))
            self.out.head.offered = sorted({*self.out.head.offered, *map(redact, names)})
        elif detail.type == "nested_memory":
            self.out.uses("rule", as_text(detail.path))
        elif detail.type == "hook_additional_context":
            self.out.without_hints(text_in(detail.content))
        elif detail.type == "queued_command":
            text = wording.without_asides(text_in(detail.prompt))
            is_persons = not self.is_notice(text, detail.origin) and not record.is_sidechain
            if is_persons and not self.queue.delivers(text):
                self.enqueue(text)

    def system(self, line: int, record: Record) -> None:
        if record.subtype == "stop_hook_summary":
            self.enter(line, record)
            for info in as_list(record.hook_infos):
                if (command := as_text(as_dict(info).get("command"))) != "callback":
                    self.out.uses("hook", command)
            for error in as_list(record.hook_errors):
                wording.hook_failed(self.out, "Stop", text_of(error))
        elif record.subtype == "local_command":
            self.enter(line, record)
            if (text := text_in(record.content)).startswith("<command-"):
                self.said(record, text)
        elif not record.subtype:
            self.enter(line, record)
            wording.note_hook(self.out, text_in(record.content))

    def other(self, line: int, record: Record, kind: str) -> bool:
        """Take a rarer kind of record, and say whether the kind is known."""
        if kind == "system":
            self.system(line, record)
        elif kind == "queue-operation":
            self.queued(line, record)
        elif kind == "attachment" and record.attachment:
            self.attachment(line, record, record.attachment)
        elif kind in ("custom-title", "ai-title"):
            self.titles[kind == "ai-title"] = redact(record.custom_title or record.ai_title)
        elif kind == "summary" and record.leaf_uuid:
            self.summaries[record.leaf_uuid] = redact(as_text(record.summary))
        elif kind == "summary":
            self.titles[2] = redact(as_text(record.summary))
        elif kind == "worktree-state":
            original = as_text(as_dict(record.worktree_session).get("originalCwd"))
            self.out.head.root = original or self.out.head.root
        elif kind == "tool_use":
            self.enter(line, record)
            self.out.call(as_text(record.name), record.input)
        elif kind in ("tool_result", "tool"):
            self.enter(line, record)
            given = (record.content, record.output, record.result)
            if isinstance(record.message, Message):
                given += (msgspec.Raw(msgspec.json.encode(record.message.content)),)  # type: ignore[assignment]
            self.result(
                record, Block(content=next((r for r in given if r is not NOTHING), NOTHING))
            )
        else:
            return is_bookkeeping(kind)
        return True

    def take(self, line: int, record: Record) -> None:
        head, kind = self.out.head, record.type or record.role
        head.records += 1
        if head.cwd is None and record.cwd:
            head.cwd = record.cwd
        detail = record.data or record.attachment
        if detail is not None and (detail.hook_name or detail.type.startswith("hook")):
            if detail.type == "hook_additional_context":
                self.attachment(line, record, detail)
            elif detail != self.routine.get((detail.hook_name, detail.command)):
                self.hook(line, record, detail)
            return
        if kind in ("assistant", "user", "human"):
            self.message(line, record, kind)
        elif kind != "progress" and not self.other(line, record, kind):
            head.unknown_records += 1
        if type(record.version) is str:
            head.version = record.version
        if head.branch is None and record.git_branch != "HEAD":
            head.branch = as_text(record.git_branch) or None

    def finish(self, bookmark: bytes) -> Digest | None:
        head = self.out.head
        ids = [each for each in self.session_ids if each]
        head.subagent = bool(self.is_subagent and ids)
        # A resumed session's file replays records that carry the earlier session's id.
        named_by_id = self.name in ids or re.fullmatch(r"[0-9a-f-]{36}", self.name)
        if ids and (head.subagent or not named_by_id):
            head.id = ids[-1]
        head.copy = self.forked or len(ids) > 1
        head.title = next(filter(None, self.titles), head.title)
        head.automated = self.headless and not (self.followed_up or self.queue.entries)
        return self.out.finish(bookmark=bookmark)


def read(reading: Reading) -> Digest | None:
    return growing.read(reading, _Transcript, _DECODER)
