"""What commands can show of an instruction, and where they show nothing."""

import pytest

from tests.analysis import daily, record_of, workspace
from tests.builders import START, edits, runs
from unreflected_daemon.advice.audit import Setting, duplicates, judge
from unreflected_daemon.advice.conduct import Deeds
from unreflected_daemon.advice.instructions import instructions_of
from unreflected_daemon.agents.drafts import Check, Guard
from unreflected_daemon.agents.workspace import Document
from unreflected_daemon.app.contents import Contents

DUTY = "- Run `make lint` after every change."
BAN = "- Use `pnpm install`, not `npm install`."


def judged(text, sessions=(), since=0, is_gone=lambda reference: False):
    place = workspace({"CLAUDE.md": text})
    (instruction,) = instructions_of(place.instructions[0])
    return judge(instruction, since, Setting(place, Deeds(record_of(sessions).observed), is_gone))


def working(count, *commands, file="src/a.py"):
    return daily(count, lambda n: (edits(file), *map(runs, commands)))


def test_a_file_is_parted_into_instructions():
    text = "# T\n\nBuild so:\n\n```sh\nmake\n- x\n```\n\n- One\n  more\n- Two\n\n<!-- no -->\n"
    found = instructions_of(Document("/CLAUDE.md", text))
    assert [(each.line, each.last_line) for each in found] == [(3, 8), (10, 11), (12, 12)]


@pytest.mark.parametrize(
    ("text", "sessions", "state"),
    [
        (DUTY, working(3, "make lint"), "followed"),
        (DUTY, working(3), "ignored"),
        (DUTY, working(2), "unknown"),
        (DUTY, working(3) + working(7, "make lint"), "unknown"),
        (DUTY, working(3) + working(6, "make lint"), "ignored"),
        (DUTY, working(1) + working(4, "make lint"), "followed"),
        (DUTY, working(1) + working(3, "make lint"), "unknown"),
        (DUTY, working(3, "ruff check ."), "unknown"),  # the same job, done another way
        (DUTY, working(3, file="README.md"), "unknown"),
        ("- Run `make lint` after changes to the parser.", working(3), "unknown"),
        ("- Run `make lint` after each change to catch slips.", working(3), "ignored"),
        ("- If it is Go, run `make lint` after every change.", working(3), "unknown"),
        ("- Run `make lint` before you commit.", working(3), "unknown"),
        ("- Run `make lint` before you commit.", working(3, "git commit -m x"), "ignored"),
        (BAN, working(3, "npm install"), "ignored"),
        (BAN, working(3, "pnpm install"), "followed"),
        ("- Never run `npm install` in the root.", working(3, "npm install"), "unknown"),
        ("- `npm run build` builds it.", working(20), "unused"),
        ("- `npm run build` builds it.", working(19), "unknown"),
        ("- Never ship without `npm run build`.", working(20), "unknown"),
        ("- `deps: add jq`", working(20), "unknown"),
        ("- Prefer small functions.", working(20), "unknown"),
    ],
)
def test_conduct(text, sessions, state):
    assert judged(text, sessions).state == state


def test_only_later_sessions_count():
    sessions = working(5)
    assert len(judged(DUTY, sessions, since=START + 1.5 * 86400).sessions) == 3
    assert judged(DUTY, sessions, since=START + 9 * 86400).state == "unknown"


def test_what_is_ignored_is_offered_a_hook():
    assert judged(DUTY, working(3)).draft == Check("run-make-lint", "make lint")
    guard = judged(BAN, working(3, "npm install")).draft
    assert isinstance(guard, Guard) and guard.starts == ("npm", "install")


@pytest.mark.parametrize(
    ("text", "is_stale"),
    [
        ("See `docs/gone.md`.", True),
        ("The parser is in `src/gone.py`.", True),
        ("Check with `npm run gone`.", True),
        ("Check with `npm run check`.", False),
        ("Check with `make check`.", False),  # there is no Makefile to ask
        ("The parser is in `src/here.py`.", False),
        ("The page is in `lib/page.js`.", False),  # a subproject has it
        ("The step generates `src/gone.py`.", False),
        ("Name it like `src/my_thing.py`.", False),
        ("It is modelled on `other/repo.py`.", False),
    ],
)
def test_stale(home, text, is_stale):
    for name in ("src/here.py", "web/lib/page.js", "package.json"):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text('{"scripts": {"check": "tsc"}}')
    assert (judged(text, is_gone=Contents(str(home)).is_gone).state == "stale") == is_stale


def test_a_stale_line_that_ends_in_spaces_is_removed_all_the_same():
    assert judged("See `docs/gone.md`.  ", is_gone=lambda reference: True).draft


def test_the_copy_that_fewer_agents_read_is_the_duplicate():
    line = "- Keep every test fast.\n"
    files = dict.fromkeys(("CLAUDE.md", "AGENTS.md", "CLAUDE.local.md"), line)
    assert list(duplicates(workspace(files))) == [("/home/dev/app/CLAUDE.md", 1)]
