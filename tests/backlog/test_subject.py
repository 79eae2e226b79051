import pytest

from tests.helpers import write
from unreflected_daemon.backlog.subject import subject_of


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("# Receipt printing on the **till**\n\nMore.", "Receipt printing on the till"),
        ("---\ntags: a b c\n---\n# 2026-03-01 Daily log\n## 09:00 Fix the till", "Fix the till"),
        ("```\nrm the whole thing\n```\n- See [the tax guide](http://a.b/c)", "See the tax guide"),
        ("# 修复打印机", "修复打印机"),
        ("# " + "long " * 30, "long " * 11 + "long…"),
        ("# Log", ""),
    ],
)
def test_the_first_line_that_says_something(tmp_path, text, subject):
    assert subject_of(str(write(tmp_path / "a.md", text))) == subject


def test_neither_secrets_nor_garbled_text_are_shown(tmp_path):
    token = "ghp" + "_" + "a1B2" * 9
    assert (
        subject_of(str(write(tmp_path / "a.md", f"# Rotate {token} now"))) == "Rotate REDACTED now"
    )
    (tmp_path / "b.md").write_bytes("# Die Größe der Kasse".encode("cp1252"))
    assert subject_of(str(tmp_path / "b.md")) == subject_of(str(tmp_path / "gone.md")) == ""
