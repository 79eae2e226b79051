import json
import os

import pytest
from freezegun import freeze_time
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import write
from tests.watching import STATE, make_project
from unreflected_daemon.backlog.marking import mark_logs, with_keys, without_keys
from unreflected_daemon.backlog.projects import count_project
from unreflected_daemon.support.errors import UserError

THEIRS = (
    '{\r\n\t"n": 1.10, "n": 1e400,\r\n\t"processed": {\r\n\t\t"log/a.md": {"é": "}"}\r\n\t}\r\n}'
)


@freeze_time("2026-03-15 12:00")
def test_a_new_state_file_records_the_time(home):
    assert mark_logs(str(home), ["a.md", "a.md"]) == ["a.md"]
    expected = {"processed": {"log/a.md": "2026-03-15T12:00:00+00:00"}}
    assert (home / STATE).read_text() == json.dumps(expected, indent=2) + "\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_other_byte_is_kept_and_undo_restores_the_file(home, encoding):
    make_project(home, ["a.md", "b.md"])
    target = write(home / "shared.json", THEIRS.encode(encoding))
    target.chmod(0o640)
    (home / STATE).symlink_to(target)
    assert mark_logs(str(home), ["a.md", "b.md"]) == ["b.md"]
    assert '{"é": "}"},\r\n\t\t"log/b.md": "' in target.read_bytes().decode(encoding)
    assert count_project(str(home)).unreflected == ()
    assert mark_logs(str(home), ["b.md", "c.md"], undo=True) == ["b.md"]
    assert target.read_bytes() == THEIRS.encode(encoding)
    assert target.stat().st_mode & 0o777 == 0o640


_values = st.recursive(
    st.none() | st.integers() | st.text('{}",: \\é'),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("processed"), inner),
    max_leaves=4,
)
_objects = st.dictionaries(st.text('ab}",', max_size=2), _values, max_size=4)


@given(
    _objects,
    st.none() | _objects,
    st.sampled_from([None, 0, 4]),
    st.sets(st.text("ab", max_size=2)),
)
def test_editing_the_text_agrees_with_editing_the_data(others, processed, indent, removed):
    document = others if processed is None else {"processed": processed, **others}
    text = with_keys(json.dumps(document, indent=indent), ["log/\udcff\n"], "now")
    assert text.encode()
    expected = {**(processed or {}), "log/\udcff\n": "now"}
    assert json.loads(text) == {**others, "processed": expected}
    kept = {key: value for key, value in expected.items() if key not in removed}
    assert json.loads(without_keys(text, removed)) == {**others, "processed": kept}


@pytest.mark.parametrize("content", ["", '{"processed": {', "[]", '{"processed": []}'])
def test_a_file_that_cannot_be_parsed_is_left_alone(home, content):
    write(home / STATE, content)
    with pytest.raises(UserError, match=STATE):
        mark_logs(str(home), ["a.md"])
    assert (home / STATE).read_text() == content


def test_a_writer_that_ignores_our_lock_loses_nothing(home, monkeypatch):
    real_fsync = os.fsync

    def overtake(descriptor):
        monkeypatch.setattr(os, "fsync", real_fsync)
        write(home / STATE, '{"processed": {"log/theirs.md": 1}}')

    monkeypatch.setattr(os, "fsync", overtake)
    mark_logs(str(home), ["a.md"])
    assert list(json.loads((home / STATE).read_text())["processed"]) == [
        "log/theirs.md",
        "log/a.md",
    ]
    assert not list(home.glob("*.tmp"))
