import json
import os

import pytest

from tests.helpers import write
from tests.watching import STATE, add_log, make_project
from unreflected_daemon.backlog import state
from unreflected_daemon.backlog.projects import count_project


def test_a_log_is_a_visible_markdown_file_in_any_case(home):
    make_project(home, ["b.MD", "a.md", ".hidden.md", "notes.txt", "folder.md/inner.md"])
    folder = home / "memory/log"
    os.mkfifo(folder / "pipe.md")
    (folder / "link.md").symlink_to(write(home / "elsewhere"))
    (folder / "dangling.md").symlink_to("nothing")
    (folder / "loop.md").symlink_to("loop.md")
    assert count_project(str(home)).logs == ("a.md", "b.MD", "link.md")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_state_file_reads_the_same_however_it_was_saved(home, encoding):
    make_project(home, ["a.md", "b.md"])
    text = json.dumps({"processed": {"log/a.md": None, "b.md": 1}}, indent=1)
    write(home / STATE, text.replace("\n", "\r\n").encode(encoding))
    project = count_project(str(home))
    assert (project.unreflected, project.warnings) == (("b.md",), ())


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_without_a_mark_is_named_and_not_guessed(home, encoding):
    write(make_project(home) / STATE, '{"processed": {"log/a.md": 1}}'.encode(encoding))
    project = count_project(str(home))
    assert project.unreflected == ("a.md",)
    assert "UTF-16 without a byte order mark" in project.warnings[0].message


def test_keys_match_after_unicode_normalisation(home):
    make_project(home, ["cafe\u0301.md", "\u00e5.md"])
    write(home / STATE, json.dumps({"processed": {"log/caf\u00e9.md": 1, "log/a\u030a.md": 1}}))
    assert count_project(str(home)).unreflected == ()


def test_a_state_file_without_processed_is_no_cause_for_a_warning(home):
    write(make_project(home) / STATE, '{"version": 1' + "0" * 5000 + "}")
    project = count_project(str(home))
    assert (project.unreflected, project.warnings) == (("a.md",), ())


def _too_large(path):
    with open(path, "wb") as file:
        file.truncate(state.SIZE_LIMIT + 1)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        pytest.param("", "is empty", id="empty"),
        pytest.param('{"processed": {"log/a.md": ', "malformed JSON", id="cut short"),
        pytest.param('["log/a.md"]', "must hold a JSON object", id="list"),
        pytest.param('{"processed": ["log/a.md"]}', '"processed" must be', id="processed list"),
        pytest.param('{"processed": null}', '"processed" must be', id="processed null"),
        pytest.param("[" * 100_000 + "]" * 100_000, "nested too deeply", id="deep"),
        pytest.param(b'{"\xff\xfe": 1}', "not valid UTF-8", id="binary"),
        pytest.param(os.mkdir, "is a folder", id="folder"),
        pytest.param(os.mkfifo, "not a regular file", id="fifo"),
        pytest.param(lambda path: path.symlink_to(path.name), "symbolic links", id="loop"),
        pytest.param(_too_large, "limit of 64 MB", id="too large"),
    ],
)
def test_a_bad_state_file_gives_one_warning_and_leaves_all_unreflected(home, content, cause):
    add_log(home)
    content(home / STATE) if callable(content) else write(home / STATE, content)
    project = count_project(str(home))
    (warning,) = project.warnings
    assert project.unreflected == ("a.md",)
    assert warning.path == str(home / STATE)
    assert cause in warning.message
