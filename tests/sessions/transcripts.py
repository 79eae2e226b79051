"""Writes transcripts as Claude Code does, and reads history back."""

import json
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests.helpers import write
from unreflected_daemon.sessions.library import find_sessions
from unreflected_daemon.support.config import SessionSettings

PROJECT = "/home/dev/app"


class Transcript:
    """Each method adds records, ten seconds apart, and returns the transcript."""

    def __init__(self, name="one", cwd=PROJECT, days_ago=1.0, **common):
        self.name, self.cwd, self.common = name, str(cwd), common
        self.clock = datetime.now(UTC) - timedelta(days=days_ago)
        self.records = []

    def add(self, kind, **fields):
        self.clock += timedelta(seconds=10)
        identity = {"uuid": f"u{len(self.records)}", "sessionId": self.name, "version": "2.1.50"}
        stamp = {"cwd": self.cwd, "timestamp": self.clock.isoformat()}
        self.records.append({"type": kind, **identity, **stamp, **self.common, **fields})
        return self

    def says(self, content, **fields):
        return self.add("user", message={"role": "user", "content": content}, **fields)

    def assistant(self, block, reply=None, tokens=10):
        usage = {"input_tokens": 100, "output_tokens": tokens}
        message = {"id": reply or f"m{len(self.records)}", "content": [block], "usage": usage}
        return self.add("assistant", message=message)

    def replies(self, text="Done."):
        return self.assistant({"type": "text", "text": text})

    def calls(self, name, arguments, result="", error=False):
        call = f"t{len(self.records)}"
        self.assistant({"type": "tool_use", "id": call, "name": name, "input": arguments})
        block = {"type": "tool_result", "tool_use_id": call, "content": result, "is_error": error}
        return self.says([block])

    def runs(self, command, result="", error=False):
        return self.calls("Bash", {"command": command}, result, error)

    def works(self, request="add a test"):
        return self.says(request).runs("make test", "Exit code 2\nerror: no rule", True).replies()

    def text(self):
        return "".join(json.dumps(record) + "\n" for record in self.records)

    def save(self, root=None, file=None):
        folder = (
            Path(root or Path.home() / ".claude") / "projects" / re.sub(r"[\W_]", "-", self.cwd)
        )
        return write(folder / (file or f"{self.name}.jsonl"), self.text())


def history(project=PROJECT, source=None, **settings):
    project = None if project is None else str(project)
    return find_sessions(
        project, SessionSettings(**settings), sources=[str(source)] if source else []
    )


def ids(*arguments, **options):
    return [summary.id for summary in history(*arguments, **options).summaries]


def sessions(*arguments, **options):
    found = history(*arguments, **options)
    return found.load(found.summaries)


def only(source):
    """The one session in a file or folder."""
    (session,) = sessions(source=source)
    return session


def typed(session):
    return [(prompt.via, prompt.text) for prompt in session.prompts]


def outcomes(session):
    return [(call.target, call.outcome) for call in session.calls]
