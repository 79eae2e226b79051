import codecs

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.fixes.cases import apply, entry, mend, undo
from tests.helpers import write
from unreflected_daemon.agents.drafts import Note
from unreflected_daemon.agents.placing import place
from unreflected_daemon.app.workspace import load_workspace
from unreflected_daemon.fixes.plan import diff, plan_fix
from unreflected_daemon.support.errors import UserError

TEXT = "# App\n\n- Use npm.\n- Be brief, café.\n\nAsk first.\n\n## End\n- Last.\n"
MENDS = [
    ("Use npm.", "Use pnpm.", TEXT.replace("npm", "pnpm")),
    ("Use npm.", "Use npm.\n- Or not.", TEXT.replace("npm.", "npm.\n- Or not.")),
    ("Use npm.", None, TEXT.replace("- Use npm.\n", "")),
    ("Ask first.", None, TEXT.replace("Ask first.\n\n", "")),
    ("Last.", None, TEXT.replace("- Last.\n", "")),
]


@pytest.mark.parametrize(("old", "new", "expected"), MENDS)
@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.rstrip().encode("latin-1"),
    ],
)
def test_a_mend_is_made_once_and_undone_to_the_byte(project, save, old, new, expected):
    path = write(project / "CLAUDE.md", save(TEXT))
    fix = mend(project, old, new)
    assert apply(project, fix) and not apply(project, fix)
    assert path.read_bytes() == save(expected)
    undo(project)
    assert path.read_bytes() == save(TEXT)


@pytest.mark.parametrize(("old", "new", "expected"), MENDS)
def test_a_mend_is_made_and_undone_among_other_edits(project, old, new, expected):
    path = write(project / "CLAUDE.md", TEXT)
    fix = mend(project, old, new)
    write(path, "One.\n\n" + TEXT)
    apply(project, fix)
    assert path.read_text() == "One.\n\n" + expected
    write(path, "Two.\n" * 9 + expected)
    undo(project)
    assert path.read_text() == "Two.\n" * 9 + TEXT


def test_of_two_copies_only_the_one_that_is_meant_goes(project):
    path = write(project / "CLAUDE.md", "- A.\n- B.\n- A.\n")
    fix = mend(project, "A.", line=3)
    assert apply(project, fix) and not apply(project, fix)
    assert path.read_text() == "- A.\n- B.\n"


def test_a_line_that_has_changed_is_neither_replaced_nor_restored(project):
    path = write(project / "CLAUDE.md", TEXT)
    fix = mend(project, "Use npm.", "Use pnpm.")
    apply(project, fix)
    write(path, TEXT.replace("npm", "yarn"))
    with pytest.raises(UserError, match="no longer has the text that stood at line 3"):
        apply(project, fix)
    with pytest.raises(UserError, match=r"put back '- Use npm\.' yourself"):
        undo(project)


def test_the_diff_of_a_long_file_has_its_line_numbers(project):
    write(project / "CLAUDE.md", "- A.\n" * 500 + "- B.\n" + "- A.\n" * 500)
    (one,) = plan_fix(mend(project, "B.", "C."), entry(project), []).writes
    context = [" - A."] * 3
    assert diff(one)[2:] == ["@@ -498,7 +498,7 @@", *context, "-- B.", "+- C.", *context]


_LINES = ["", "# App", "## Tests", "- A.", "- B.", "  more", "Text.", "```", "---", "<!-- a -->"]


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(_LINES), max_size=6), st.integers(0, 6))
def test_a_removed_line_returns_to_its_place_though_the_file_has_grown(project, lines, at):
    text = "\n".join(["Top.", *lines[:at], "- Gone.", *lines[at:], "End.\n"])
    path = write(project / "CLAUDE.md", text)
    apply(project, mend(project, "Gone."))
    assert "Gone" not in path.read_text()
    write(path, "New.\n" + path.read_text())
    undo(project)
    assert path.read_text() == "New.\n" + text


def test_a_note_for_an_overlong_file_lands_within_what_codex_reads(project):
    path = write(project / "AGENTS.md", text := "# App\n\n" + "- A rule.\n" * 4000)
    fix = place(load_workspace(str(project), ["codex"]), Note("New.", "", "Why."))
    apply(project, fix)
    assert "- New." in load_workspace(str(project), ["codex"]).instructions[0].text
    assert "longer than Codex reads" in fix.why
    write(path, path.read_text() + "More.\n")
    undo(project)
    assert path.read_text() == text + "More.\n"
