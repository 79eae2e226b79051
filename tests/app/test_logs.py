"""Which lines of which logs are new."""

import pytest

from tests.helpers import write
from tests.watching import STATE
from unreflected_daemon.app.logs import waiting_logs
from unreflected_daemon.backlog.additions import store_file
from unreflected_daemon.backlog.projects import count_project

FIRST = "# Day\n\n### Lesson\nRestart the spooler.\n"
SECOND = "### Lesson\nFlush the cache.\n"


@pytest.fixture
def log(home):
    return write(home / "memory/log/a.md", FIRST)


def waiting(home):
    return waiting_logs(count_project(str(home)))


def new_lines(home):
    found = waiting(home)
    return [log.text.split("\n")[n - 1] for log in found.logs for n in sorted(found.new[log.name])]


def test_all_of_an_unreflected_log_is_new(home, log):
    assert new_lines(home) == FIRST.split("\n")


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        (FIRST + SECOND, {5, 6}),
        (SECOND + FIRST, {1, 2}),
        (FIRST.replace("spooler", "till"), {4}),
        (FIRST + "\nRestart the spooler.", {6}),
        ("\ufeff" + FIRST.replace("\n", "  \r\n") + "\n\n", None),
        ("### Lesson\nRestart the spooler.\n# Day\n", None),
        ("", None),
    ],
)
def test_only_what_was_added_since_the_mark_is_new(home, log, unreflected, text, numbers):
    unreflected("mark", "--all")
    write(log, text)
    assert waiting(home).new.get("a.md") == numbers
    assert ("Marked 1 log" in unreflected("mark", "--all").out) == bool(numbers)
    assert waiting(home) == ([], {}, [])


def test_a_log_that_another_tool_marked_is_taken_as_first_seen(home, log):
    write(home / STATE, '{"processed": {"log/a.md": true}}')
    assert new_lines(home) == []
    write(log, FIRST + SECOND)
    assert new_lines(home) == new_lines(home) == SECOND.splitlines()


def test_lines_keep_their_numbers_when_secrets_are_taken_out(home, log, unreflected):
    key = "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkq\n-----END PRIVATE KEY-----\n"
    write(log, key)
    unreflected("mark", "--all")
    write(log, key + SECOND)
    assert new_lines(home) == SECOND.splitlines()


@pytest.mark.parametrize(("content", "kept"), [("{", False), ('{"version": 2}', True)])
def test_an_unusable_record_is_named_and_stops_nothing(home, log, unreflected, content, kept):
    unreflected("mark", "--all")
    path = write(store_file(str(home)), content)
    assert [notice.path for notice in waiting(home).warnings] == [str(path)]
    assert unreflected("mark", "--all").code == 0
    assert (path.read_text() == content) == kept


@pytest.mark.parametrize(
    ("encoding", "cause"),
    [("cp1252", "not valid UTF-8 (line 2)"), ("utf-16-le", "UTF-16 without a byte order mark")],
)
def test_a_log_in_another_encoding_is_named_and_left_out(home, log, encoding, cause):
    write(log, "# Day\nThe café table.\n".encode(encoding))
    logs, new, (warning,) = waiting(home)
    assert (logs, new, warning.path) == ([], {}, str(log))
    assert cause in warning.message
