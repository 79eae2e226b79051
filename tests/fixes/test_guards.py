import pytest

from tests.fixes.cases import apply, entry, note, snapshot
from tests.helpers import write
from unreflected_daemon.fixes.plan import plan_fix
from unreflected_daemon.support.errors import UserError


@pytest.mark.parametrize("name", ["../CLAUDE.md", "../app-two/CLAUDE.md", "out/CLAUDE.md", "to.md"])
def test_nothing_is_written_outside_the_project(home, project, name):
    write(home / "elsewhere/notes.md", "mine\n")
    (project / "out").symlink_to(home / "elsewhere")
    (project / "to.md").symlink_to(home / "elsewhere/notes.md")
    before = snapshot(home / "elsewhere")
    with pytest.raises(UserError, match="outside the project"):
        apply(project, note(project, name=name))
    assert snapshot(home / "elsewhere") == before


def test_a_project_is_not_created(home):
    with pytest.raises(UserError, match="does not exist"):
        apply(home / "gone", note(home / "gone"))
    assert not (home / "gone").exists()


def test_a_project_may_be_reached_through_a_link(home, project):
    (home / "link").symlink_to(project)
    apply(home / "link", note(home / "link"))
    assert (project / "CLAUDE.md").exists()


def test_git_is_left_alone(project):
    with pytest.raises(UserError, match="git's own"):
        apply(project, note(project, name=".git/config"))


def test_only_a_user_level_fix_goes_to_the_agent_folder(home, project, monkeypatch):
    folder = home / "claude-config"
    folder.mkdir()
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(folder))
    for fix in (note(folder), note(home, user_level=True)):
        with pytest.raises(UserError, match="outside"):
            apply(project, fix)
    apply(project, note(folder, user_level=True))
    assert (folder / "CLAUDE.md").exists()


@pytest.mark.parametrize(
    ("present", "new"),
    [
        ("AGENTS.md", "CLAUDE.md"),
        ("AGENTS.md", "CLAUDE.local.md"),
        ("AGENTS.md", ".claude/CLAUDE.md"),
        ("AGENTS.md", "AGENTS.override.md"),
        ("CLAUDE.md", "AGENTS.md"),
    ],
)
def test_no_new_file_hides_the_instructions_of_another_agent(home, project, present, new):
    write(home / ".config/opencode/opencode.json")
    write(project / present, "Rules.\n")
    with pytest.raises(UserError, match=f"from reading ~/app/{present}"):
        apply(project, note(project, name=new))
    assert apply(project, note(project, name=".claude/rules/testing.md"))


def test_a_personal_file_beside_both_hides_nothing(project):
    write(project / "AGENTS.md")
    write(project / "CLAUDE.md")
    assert apply(project, note(project, name="CLAUDE.local.md"))


def test_a_read_only_file_is_not_replaced(project):
    write(project / "CLAUDE.md").chmod(0o444)
    with pytest.raises(UserError, match="read-only"):
        apply(project, note(project))


def test_warnings(home, project):
    def codes(fix):
        return [warning.code for warning in plan_fix(fix, entry(project), []).warnings]

    assert codes(note(project)) == []
    assert codes(note(project, f"- See {home}/bin.")) == ["personal_path"]
    assert codes(note(project, f"- See {home}/bin.", name="CLAUDE.local.md")) == []
    write(project / "CLAUDE.md", "- rule\n" * 199)
    assert codes(note(project)) == ["long_instructions"]
    write(project / "CLAUDE.md")
    assert codes(note(project, name="AGENTS.md")) == ["hides_instructions"]
    (project / "AGENTS.md").hardlink_to(project / "CLAUDE.md")
    assert codes(note(project)) == ["hard_link"]
