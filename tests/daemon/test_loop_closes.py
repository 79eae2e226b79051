"""The whole loop, on real parts: sessions arrive, a nudge, `reflect`, a verdict, and undo."""

import json
import os
import re
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.cli import fix_workspace
from tests.helpers import UNREFLECTED, configure, wait_for, write
from tests.watching import AT_ONCE, recorder

pexpect = pytest.importorskip("pexpect")
INSTRUCTIONS = b"\xef\xbb\xbf# App\r\n\r\n## Commands\r\n\r\n- Keep tests fast."
MENU = "(Enter: skip)? "
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?:msg|toolu)_\w{20,}")


class Story(NamedTuple):
    problem: str  # as the nudge names it
    rules: str  # the file that its fix belongs in
    write_past: object
    write_later: object  # takes a count, and whether they meet the problem


def made_up(project, _):
    def write_past():
        for days in range(2, 8):
            calls = (fix_workspace.FAILING, fix_workspace.PASSING)
            start = time.time() - days * 86400
            fix_workspace.transcript(fix_workspace.store_of(project), project, start, *calls)

    def write_later(count, failing):
        calls = [fix_workspace.FAILING] * failing + [fix_workspace.PASSING]
        fix_workspace.add_sessions(project, count, *calls)

    return Story("python: command not found", "CLAUDE.local.md", write_past, write_later)


def context_evaluator(project, public_data):
    (folder,) = (public_data("context-evaluator") / ".claude/projects").iterdir()
    store, problem = fix_workspace.store_of(project), "unrecognized subcommand 'bun'"
    texts = {path.relative_to(folder): path.read_text() for path in sorted(folder.rglob("*.jsonl"))}
    cwd = re.search(r'"cwd":"(.*?)"', next(iter(texts.values())))[1]
    texts = {name: text.replace(cwd, str(project)) for name, text in texts.items()}
    sessions = [text for name, text in texts.items() if name.parent == Path()]
    running_tests = [text for text in sessions if re.search(r'"command":"bun run test', text)]

    def write_past():
        for name, text in texts.items():
            write(store / name, text)

    def write_later(count, failing):
        """Real sessions again, under new ids and dated now."""
        chosen = [text for text in running_tests if (problem in text) == failing]
        for number in range(count):
            name, now = uuid.uuid4(), datetime.now(UTC).isoformat()
            text = _UUID.sub(
                lambda old, name=name: str(uuid.uuid5(name, old[0])), chosen[number % len(chosen)]
            )
            text = re.sub(r'"timestamp":"[^"]*"', f'"timestamp":"{now}"', text)
            session = re.search(r'"sessionId":"(.*?)"', text)[1]
            write(store / f"{session}.jsonl", text)

    return Story(problem, "CLAUDE.md", write_past, write_later)


def apply_in_reflect(project, problem):
    """Applies the one proposal that names `problem`, skips the rest, and marks the sessions."""
    command = [*UNREFLECTED[1:], "reflect", str(project)]
    with pexpect.spawn(UNREFLECTED[0], command, encoding="utf-8", dimensions=(50, 300)) as child:
        while (asked := child.expect_exact([MENU, "Go through", "as reviewed?"], 90)) != 2:
            title = re.search(r"(?s)\d+ of \d+.*? in \d+ session", child.before)
            child.sendline("apply" if asked == 0 and title and problem in title[0] else "")
        child.sendline("y")
        child.expect(pexpect.EOF)
    assert child.exitstatus == 0


@pytest.mark.parametrize("history", [made_up, context_evaluator])
def test_from_arrival_to_undo(
    history, public_data, home, desktop, start_daemon, unreflected, monkeypatch
):
    project = home / "app"
    (project / ".git").mkdir(parents=True)
    story = history(project, public_data)
    rules = write(project / story.rules, INSTRUCTIONS)
    opened = recorder(home / "bin/xdg-open")
    monkeypatch.setenv("PATH", f"{home}/bin:{os.environ['PATH']}")
    configure(AT_ONCE)
    story.write_past()
    for path in fix_workspace.store_of(project).rglob("*.jsonl"):
        os.utime(path, (1e9, 1e9))
    daemon = start_daemon()

    desktop.wait_until_displayed()
    assert daemon.status()["totals"]["unreviewed_sessions"] == 0

    desktop.press("Open")
    page = Path(wait_for(lambda: opened.exists() and opened.read_text().strip(), "xdg-open"))
    desktop.wait_until_displayed(0)
    assert story.problem.split("'")[0] in page.read_text()
    ((title, body),) = desktop.read_all()
    assert title.startswith("Your past sessions show") and story.problem in body
    assert body.endswith("Run: unreflected reflect ~/app")

    story.write_later(1, failing=True)
    status = daemon.wait(lambda now: now["totals"]["unreviewed_sessions"] == 1)
    assert story.problem not in str(status["nudge"]["news"])
    findings = daemon.status()["totals"]["open_findings"]
    assert findings == len(json.loads(unreflected("reflect", project, "--json").out)["findings"])

    apply_in_reflect(project, story.problem)
    assert rules.read_bytes().startswith(INSTRUCTIONS) and rules.read_bytes() != INSTRUCTIONS
    daemon.wait(lambda now: now["totals"]["unreviewed_sessions"] == 0, "the marks")
    daemon.wait(lambda now: now["totals"]["open_findings"] == findings - 1, "the fix")

    for count, total, verdict, said in (
        (10, 10, "working", "A fix worked"),
        (12, 22, "not_working", "A fix is not working"),
    ):
        story.write_later(count, failing=verdict == "not_working")
        daemon.wait(lambda now, total=total: now["totals"]["unreviewed_sessions"] == total)
        wait_for(lambda said=said: f"nudged: {said}" in daemon.log(), said)
        (body,) = [body for title, body in desktop.read_all() if title == said]
        assert story.problem in body.splitlines()[0]
        (fix,) = json.loads(unreflected("fix", "list", "--all", "--json").out)["fixes"]
        assert (fix["verdict"], fix["after"]["exposed"]) == (verdict, total)

    assert unreflected("fix", "undo", fix["id"]).code == 0
    assert rules.read_bytes() == INSTRUCTIONS
