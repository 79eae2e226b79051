import codecs
import json
import os
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fixes.cases import RULE, apply, entry, hook, note, snapshot, undo
from tests.helpers import write
from unreflected_daemon.agents.changes import Change, Fix
from unreflected_daemon.fixes.actions import apply_fix, dismiss
from unreflected_daemon.fixes.ledger import ledger_path, load_ledger
from unreflected_daemon.fixes.model import Tally
from unreflected_daemon.support.errors import UserError

TEXT = "# App\n\n## Testing\n\n- Keep tests fast.\n\n## Style\n\nBe brief, café.\n"
FIXED = TEXT.replace("fast.\n", f"fast.\n{RULE}\n")


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("latin-1"),
        lambda text: text.rstrip().encode(),
    ],
)
def test_apply_keeps_every_other_byte_and_undo_restores_them(project, save):
    path = write(project / "CLAUDE.md", save(TEXT))
    path.chmod(0o640)
    before = snapshot(project)
    apply(project, note(project))
    assert snapshot(project) == {"CLAUDE.md": (save(FIXED), before["CLAUDE.md"][1])}
    undo(project)
    assert snapshot(project) == before
    assert entry(project).state == "undone"


def test_applying_again_changes_nothing_and_keeps_the_date(project):
    assert apply(project, note(project), day=0)
    first, files = load_ledger(), snapshot(project)
    assert apply(project, note(project), day=5) == []
    assert (load_ledger(), snapshot(project)) == (first, files)


def test_a_link_stays_a_link(project):
    write(project / "AGENTS.md", TEXT)
    (project / "CLAUDE.md").symlink_to("AGENTS.md")
    apply(project, note(project))
    assert (project / "CLAUDE.md").is_symlink()
    assert (project / "AGENTS.md").read_text() == FIXED


def test_text_that_the_user_wrote_first_is_not_ours_to_remove(project):
    path = write(project / "CLAUDE.md", FIXED)
    apply(project, note(project))
    undo(project)
    assert path.read_text() == FIXED


def test_undo_after_other_edits_removes_only_our_part(project):
    path = write(project / "CLAUDE.md", TEXT)
    apply(project, note(project))
    write(path, ("Hello\n" + FIXED.replace(RULE, RULE + "\n- Mine.")).replace("\n", "\r\n"))
    undo(project)
    expected = "Hello\n" + TEXT.replace("fast.", "fast.\n- Mine.")
    assert path.read_bytes() == expected.replace("\n", "\r\n").encode()


def test_undo_explains_an_edited_rule_and_works_once_it_is_gone(project):
    path = write(project / "CLAUDE.md", TEXT)
    apply(project, note(project))
    write(path, FIXED.replace("make test", "make check"))
    with pytest.raises(UserError, match=r"CLAUDE.md: .* line 6, was edited"):
        undo(project)
    assert "make check" in path.read_text() and entry(project).state == "applied"
    write(path, TEXT + "More.\n")
    assert undo(project)[0].state == "undone"
    assert path.read_text() == TEXT + "More.\n"


def test_an_edited_script_stops_the_whole_undo(project):
    apply(project, hook(project))
    write(project / ".claude/hooks/guard.sh", "#!/bin/sh\necho mine\n")
    before = snapshot(project)
    with pytest.raises(UserError, match=r"guard\.sh: was edited"):
        undo(project)
    assert snapshot(project) == before


def test_a_hook_joins_the_settings_and_leaves_them_as_they_were(project):
    path = write(project / ".claude/settings.json", '{\n\t"hooks": {},\n\t"model": "a"\n}')
    apply(project, hook(project))
    assert os.access(project / ".claude/hooks/guard.sh", os.X_OK)
    assert json.loads(path.read_text())["hooks"]["PreToolUse"][0]["matcher"] == "Bash"
    write(path, path.read_text().replace('"a"', '"b"'))
    undo(project)
    assert path.read_text() == '{\n\t"hooks": {},\n\t"model": "b"\n}'
    assert os.listdir(project / ".claude") == ["settings.json"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [("settings.json", "{,", "not valid JSON"), ("hooks/guard.sh", "mine", "never overwritten")],
)
def test_one_refused_change_stops_them_all(project, name, text, message):
    write(project / ".claude" / name, text)
    before = snapshot(project)
    with pytest.raises(UserError, match=message):
        apply(project, hook(project))
    assert (snapshot(project), load_ledger()) == (before, [])


def test_a_stronger_fix_keeps_the_earlier_one_and_is_undone_first(project):
    apply(project, note(project))
    with_note = snapshot(project)
    apply(project, hook(project), day=3)
    assert with_note.items() < snapshot(project).items()
    assert undo(project)[0].state == "applied"
    assert snapshot(project) == with_note
    undo(project)
    assert snapshot(project) == {}


def test_what_two_fixes_share_stays_until_both_are_undone(project):
    apply(project, hook(project), "one")
    both = snapshot(project)
    apply(project, hook(project), "two")
    undo(project, "one")
    assert snapshot(project) == both
    undo(project, "two")
    assert snapshot(project) == {}


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_two_fixes_that_create_one_rule_file_share_it(project, order):
    path = project / ".cursor/rules/lessons.mdc"
    front = "---\nalwaysApply: true\n---\n\n"
    for name in "ab":
        change = Change(path=str(path), section=None, draft=f"{front}- {name}\n", action="create")
        apply(project, Fix(artifact="rule", changes=(change,), why=""), name)
    assert path.read_text() == f"{front}- a\n- b\n"
    undo(project, order[0])
    assert path.read_text() == f"{front}- {order[1]}\n"
    undo(project, order[1])
    assert snapshot(project) == {}


def test_a_fix_offered_before_another_run_applied_one_is_not_added(project):
    stale = entry(project)
    apply(project, note(project))
    assert apply_fix(stale, hook(project), Tally(), 0) == []
    assert list(snapshot(project)) == ["CLAUDE.md"]


def test_a_dismissal_leaves_the_fix_and_can_be_taken_back(project):
    apply(project, note(project))
    assert dismiss(entry(project)).attempts and RULE in (project / "CLAUDE.md").read_text()
    dismiss(entry(project, "other"))
    assert undo(project, "other")[0].state == "undone"


_BLOCKS = ["# App", "## Testing", "## Style", "- one", "Some prose.", "```\n# x\n```", "> quote"]


@settings(max_examples=60)
@given(
    blocks=st.none() | st.lists(st.tuples(st.sampled_from(_BLOCKS), st.integers(1, 3)), max_size=6),
    end=st.sampled_from(["\n", "\r\n"]),
    bare=st.booleans(),
    sections=st.lists(st.sampled_from(["Testing", "New", None, "hook"]), min_size=4, max_size=4),
    marks=st.lists(st.sampled_from(["- ", ""]), min_size=4, max_size=4),
    order=st.permutations(range(4)),
)
def test_undoing_in_any_order_restores_the_bytes(home, blocks, end, bare, sections, marks, order):
    project = home / "any"
    for folder in (project, os.path.dirname(ledger_path())):
        shutil.rmtree(folder, ignore_errors=True)
    project.mkdir()
    if blocks is not None:
        text = "".join(block + "\n" * gap for block, gap in blocks)
        write(project / "CLAUDE.md", (text.rstrip() if bare else text).replace("\n", end))
    before = snapshot(project)
    for n, (section, mark) in enumerate(zip(sections, marks, strict=True)):
        draft = f"{mark}Rule number {n}."
        fix = hook(project, f"h{n}") if section == "hook" else note(project, draft, section)
        assert apply(project, fix, str(n))
    for n in order:
        assert undo(project, str(n))[1]
    assert snapshot(project) == before


def test_the_ledger_is_private_and_a_newer_or_broken_one_is_never_overwritten(project):
    apply(project, note(project))
    assert os.stat(ledger_path()).st_mode & 0o777 == 0o600
    known = entry(project)
    for text, message in (('{"version": 99, "entries": 7}', "newer"), ('{"vers', "cannot be read")):
        path = write(ledger_path(), text)
        with pytest.raises(UserError, match=message):
            dismiss(known)
        assert path.read_text() == text
