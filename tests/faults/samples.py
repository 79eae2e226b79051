"""Sound input of every kind, for the campaigns to spoil."""

import contextlib
import json
import sqlite3
import sys

from tests.cli import fix_workspace, proposing
from tests.cli.test_mood import TOLD
from tests.faults.harness import succeeds
from tests.helpers import configure, write
from tests.sessions import (
    test_codex,
    test_codex_scripts,
    test_cursor,
    test_cursor_chat,
    test_madz,
    test_opencode,
    test_opencode_v2,
)
from tests.sessions.transcripts import PROJECT, Transcript
from tests.watching import RunningDaemon
from unreflected_daemon.recall import table

CONFIG = """version = 1
roots = ["~/app"]
exclude = ["build"]
[logs]
also = ["notes/*.md", "**/JOURNAL.md"]
[nudge]
threshold = 2
settle = "2m"
quiet_hours = "22:00-08:00"
[sessions]
exclude = ["~/private"]
keep = "365d"
sources = ["~/laptop"]
[mood]
projects = ["~/app"]
"""
LOG = """---
title: Tuesday
---
# Moving the importer to the queue

## Gotchas
- Always run `make db` before the tests, or they hang
  - Cause: the port is closed

| Lesson | Why |
|---|---|
| Never mock the clock twice | it drifts |

## Notes
It turned out that the cache is stale. Decision: prices are stored in cents
```sh
make clean
```
- [ ] Speed up the login
"""
AUDITED = {
    "CLAUDE.md": """# App

@AGENTS.md

## Testing

- Run the tests with `python -m pytest`.
- Always run `make lint` before you commit.
- Never run `git push --force`.
- See `docs/gone.md`.
- Keep each of the tests fast and small.

| Command | Does |
|---|---|
| `npm run gone` | builds the café |

```sh
make gone
```
""",
    "AGENTS.md": "# Shared\n\n- Keep each of the tests fast and small.\n",
    ".claude/rules/ui.md": '---\npaths:\n  - "ui/**"\n---\n- Use `ui/gone.css`.\n',
    "docs/here.md": "# Here\n",
    "package.json": '{"scripts": {"build": "tsc"}}\n',
    "Makefile": "lint:\n\truff check\n",
}
NARRATIVE = TOLD.replace("On Tuesday morning the", "The").encode()


def _code_mode():
    scripts = test_codex_scripts
    source = "const dir = `a`; " + scripts.runs("make", "ls")
    return [
        *test_codex.turn(1, "go"),
        *scripts.script(1, source, scripts.ran("make", 2, "no rule")),
        *scripts.script(2, source, printed=[scripts.result(2, "no rule"), scripts.result(0)]),
        *scripts.script(3, "later()", status="running with cell ID 1"),
    ]


def _compressed(plain):
    packed = test_codex_scripts.zstd.compress(plain.read_bytes())
    plain.unlink()
    return write(f"{plain}.zst", packed)


def _opencode_2(path):
    call = test_opencode_v2.shell("make", "no rule", "Exited with code 2", metadata={"exit": 2})
    reply = {"content": [call], "tokens": {"input": 10, "output": 4, "cache": {"read": 90}}}
    messages = [("user", {"text": "check"}), ("assistant", reply), ("shell", {"command": "ls"})]
    with contextlib.closing(sqlite3.connect(path)) as db, db:
        db.executescript(test_opencode_v2.SCHEMA)
        test_opencode_v2.add(db, [*messages, ("idle", {"outcome": "interrupted"})], "ses_2")
    return path


def every_history(home):
    """For each format: its agent, its source, and the files that the source is read from."""
    test_opencode.as_database()
    test_opencode.as_files()
    test_opencode.as_export()
    test_cursor.editor({})
    opencode = test_opencode.folder()
    claude = Transcript().works().calls("Edit", {"file_path": "a.py", "old_string": "a"})
    prompt = {"display": "add a flag", "timestamp": 1779656301000, "project": PROJECT}
    cursor_lines = "".join(json.dumps(record) + "\n" for record in test_cursor.JSONL)
    single = [
        ("claude", claude.calls("Skill", {"skill": "ship"}).says("no, use pnpm").save()),
        ("claude", write(home / ".claude/history.jsonl", json.dumps(prompt) + "\n")),
        ("codex", test_codex.rollout("one", test_codex.WORK)),
        ("codex", test_codex.rollout("scripts", _code_mode())),
        ("codex", _compressed(test_codex.rollout("packed", test_codex.WORK))),
        ("cursor", test_cursor_chat.chat(home / ".cursor")),
        ("cursor", test_cursor.transcript("a.txt", test_cursor.TEXT)),
        ("cursor", test_cursor.transcript("b.jsonl", cursor_lines)),
        *(("cursor", path) for path in sorted(home.rglob("state.vscdb"))),
        ("madz", write(home / "memory/sessions/t1.md", test_madz.text())),
        ("opencode", opencode / "opencode.db"),
        ("opencode", _opencode_2(opencode / "opencode-next.db")),
        ("opencode", opencode / "export.json"),
    ]
    stored = sorted((opencode / "storage").rglob("*.json"))
    return [
        *((agent, path, [path]) for agent, path in single),
        ("opencode", opencode / "storage/session/p/ses_1.json", stored),
    ]


def recurring(project, odd, random):
    """Three sessions with the same trouble, in which `odd()` supplies some of the words."""

    def around(plain):
        return random.choice((plain, f"{plain} {odd()}", f"{odd()} {plain}", odd()))

    task, rebuke, reply = map(around, ("fix the login", "no, always use pnpm", "We chose Redis."))
    failing, passing, file = map(around, ("npm test", "pnpm test", f"{project}/a.py"))
    error, output = map(around, ("sh: npm: command not found", "3 passed"))
    for number in range(3):
        transcript = Transcript(f"odd{number}", project, days_ago=number + 1).says(task)
        transcript.calls("Read", {"file_path": file}).runs(failing, error, True)
        transcript.calls("Edit", {"file_path": file, "old_string": output}, error, True)
        transcript.replies(reply).says(rebuke).runs(passing, output).runs("git push")
        yield transcript.replies().says(f"thanks, {task}")


def project_with_a_fix(home):
    """A project with logs and sessions, and the id of the fix that they call for."""
    project = fix_workspace.make_project(home)
    fix_workspace.add_logs(project)
    findings = json.loads(succeeds("history", "--json", project))["findings"]
    return project, next(each["id"] for each in findings if each["fix"])


def answer(project, **fields):
    """Adds three sessions, and gives a model's answer about them, whose fix replaces a line."""
    evidence = [
        {"session": proposing.talk(project, wish, 9 + days, ("make test", "ok")), "quote": wish}
        for days, wish in enumerate(proposing.WISHES)
    ]
    fields = {"fix": proposing.fix(old="Keep tests fast.")} | fields
    return proposing.answer(proposing.proposal(evidence, **fields)).encode()


def model(reply):
    """Configures a model that always gives this reply."""
    words = [sys.executable, "-IS", "-c", "import sys; sys.stdin.read(); print(sys.argv[1])"]
    return configure(f"[model]\ncontext = 99000\ncommand = {json.dumps([*words, reply.decode()])}")


def failure(project):
    """What an agent tells the recall hook, which is kept from starting a refresh of its own."""
    write(f"{table.path_of(str(project))}.refreshed")
    line, error = fix_workspace.FAILING
    event = {"session_id": "s", "cwd": str(project), "hook_event_name": "PostToolUseFailure"}
    return json.dumps(event | {"tool_input": {"command": line}, "error": error}).encode()


def used_home(home):
    """The same, once each of our own files has been written."""
    project, fix = project_with_a_fix(home)
    RunningDaemon(project).stop()
    succeeds("fix", "apply", fix, "--yes", "--project", project)
    succeeds("mark", "2026-03-01.md", "--project", project)
    succeeds("snooze", "1h")
    succeeds("forget", home / "private")
    succeeds("setup", "claude")
    succeeds("setup", "codex", "--recall")
    succeeds("mood", project)
    proposals = answer(project)
    succeeds("brief", project)
    succeeds("propose", "-", "--project", project, proposals)
    succeeds("search", "pytest", "--project", project)
    succeeds("hook", "claude", "--recall", failure(project))
    return project, fix
