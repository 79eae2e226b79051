import pytest

from unreflected_daemon.evidence.notes import Log, observe_log
from unreflected_daemon.problems.lessons import lesson_problems
from unreflected_daemon.problems.signature import Record


def found(text, name="a.md", at=0):
    return observe_log(Log(name, f"/app/memory/log/{name}", at, text), "/app").observations


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## 💡 Lessons Learned\n- Seed the\n  database", [("lesson", "Seed the database", 2)]),
        ("DECISIONS\n---\n1. Store times in UTC", [("decision", "Store times in UTC", 3)]),
        ("**Gotchas:**\n* Port 80 needs root", [("gotcha", "Port 80 needs root", 2)]),
        ("- Gotchas:\n  - Port 80 needs root", [("gotcha", "Port 80 needs root", 2)]),
        ("- **Decision**: keep the monorepo", [("decision", "keep the monorepo", 1)]),
        (
            "Did things.\nTIL: jq can sort keys\nTODO: speed up the build",
            [("lesson", "jq can sort keys", 2), ("open problem", "speed up the build", 3)],
        ),
        (
            "- [ ] Fix the flaky test\n- [x] Ship the parser",
            [("open problem", "Fix the flaky test", 1)],
        ),
        (
            "We shipped.\nIt turns out CI\nis offline. Then lunch.",
            [("lesson", "CI is offline.", 2)],
        ),
        (
            "## Gotchas\n### Stale cache\n- Cause: old keys\n- Fix: flush it",
            [("gotcha", "Stale cache: Cause: old keys; Fix: flush it", 2)],
        ),
        ("## Gotchas\n### Docker\n- Mounts are slow", [("gotcha", "Mounts are slow", 3)]),
        ("## Gotcha: stale cache\nFlush it.", [("gotcha", "stale cache: Flush it.", 1)]),
        (
            "## Lessons\nSeed it with:\n```sh\nmake seed\n```",
            [("lesson", "Seed it with: `make seed`", 2)],
        ),
        (
            "## Decisions\n| What | Why |\n|-|-|\n| Use SQLite | one file |",
            [("decision", "Use SQLite – one file", 4)],
        ),
        (
            "## Gotchas found on the first deploy (read these before the next)\n- Builds are ARM",
            [("gotcha", "Builds are ARM", 2)],
        ),
        ("## Tips\n-\xa0Cafe\u0301 \x1b[1mis closed", [("lesson", "Café is closed", 2)]),
        ("## Open issues\n- Login is very slow", [("open problem", "Login is very slow", 2)]),
        ("## Entscheidungen\n- Wir nehmen Go", [("decision", "Wir nehmen Go", 2)]),
        (
            "## 踩坑记录\n- 运行测试之前必须先启动数据库",
            [("gotcha", "运行测试之前必须先启动数据库", 2)],
        ),
    ],
)
def test_notes_are_found_however_they_are_written(text, expected):
    assert [(note.means, note.text, note.line) for note in found(text)] == expected


@pytest.mark.parametrize(
    "text",
    [
        "",
        "## Summary\n- Added the login page\n- Never got to the tests",
        "## Gotchas\n- None this session.\n- [describe the gotcha]\n-",
        "```\n## Lessons\n- Only an example here\n```",
        "---\ntodo: something in front matter\n---\n",
        "# Lessons page redesign\n## Work\n- Moved the buttons around",
        "# Fix the todo list\n- Moved the buttons around",
        "## Next steps\n- ~~Fix the flaky test~~",
        "## Decisions\n## Changes\n- Renamed the module",
    ],
)
def test_the_rest_is_not_a_note(text):
    assert found(text) == ()


def grouped(*texts):
    logs = (Log(f"{n}.md", f"/app/{n}.md", n, text) for n, text in enumerate(texts))
    return lesson_problems(Record([observe_log(log, "/app") for log in logs]))


def test_rewordings_are_grouped_under_the_first_name():
    first = "Gotcha: the integration tests hang without `docker compose up db`"
    (group,) = grouped(first, "Lesson: integration tests hang without `docker compose up db` first")
    assert (group.name, len(group.sessions)) == (grouped(first)[0].name, 2)


@pytest.mark.parametrize(
    "texts",
    [
        ("Lesson: run `make fmt` before each commit", "Lesson: run `make docs` before each commit"),
        ("Lesson: the tests need a database", "Lesson: the tests are slow on macOS"),
        ("Lesson: the login test is flaky", "TODO: the login test is flaky"),
    ],
)
def test_different_notes_stay_apart(texts):
    assert len(grouped(*texts)) == 2


def test_a_language_without_spaces_is_grouped_too():
    assert (
        len(grouped("教训：运行测试之前必须先启动数据库", "教训：运行测试之前要先启动数据库")) == 1
    )
