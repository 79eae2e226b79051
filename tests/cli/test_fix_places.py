"""`fix` after files and folders have changed under it."""

import json
from pathlib import Path

import pytest

from tests.cli import fix_workspace
from tests.fixes.test_presence import git
from tests.helpers import write


@pytest.fixture
def app(home):
    project = fix_workspace.make_project(home)
    for words in ("init", "add .", "commit -m start"):
        git(project, *words.split())
    return project


@pytest.fixture
def ask(unreflected):
    def ask(project):
        history = json.loads(unreflected("history", project, "--json").out)["findings"]
        listed = unreflected("fix", "list", "--json", "--project", project)
        return history, json.loads(listed.out)["fixes"]

    return ask


def apply(unreflected, ask, project):
    name = ask(project)[0][0]["id"]
    assert unreflected("fix", "apply", name, "-y", "--project", project).code == 0
    return name


def test_a_fix_that_is_gone_has_no_verdict_and_is_offered_again(unreflected, ask, app):
    name = apply(unreflected, ask, app)
    git(app, "stash", "--all")
    fix_workspace.add_sessions(app, 4, fix_workspace.FAILING, fix_workspace.PASSING)
    (finding,), (fix,) = ask(app)
    assert (finding["id"], finding["fix"]["artifact"]) == (name, "docs")
    assert (fix["state"], fix["in_place"], fix["verdict"]) == ("applied", False, None)
    assert "not in place" in unreflected("fix", "list", "--project", app).out
    apply(unreflected, ask, app)
    assert ask(app)[1][0]["in_place"]


@pytest.mark.parametrize("how", ["move", "clone", "worktree"])
def test_another_checkout_has_the_same_id_verdict_and_undo(unreflected, ask, home, app, how):
    name, other = apply(unreflected, ask, app), home / "other"
    git(app, "add", "--force", ".")
    git(app, "commit", "-m", "rule")
    if how == "move":
        app.rename(other)
    else:
        git(app, *(("clone", app) if how == "clone" else ("worktree", "add")), other)
    fix_workspace.add_sessions(other, 10, fix_workspace.PASSING)
    findings, (fix,) = ask(other)
    assert (findings, fix["id"], fix["in_place"], fix["verdict"]) == ([], name, True, "working")
    assert fix["after"]["exposed"] == 10
    assert Path(fix["paths"][0]).parent == other
    assert unreflected("fix", "undo", name, "--project", other).code == 0
    assert [path.read_bytes() for path in other.glob("*.md")] == [fix_workspace.INSTRUCTIONS]


def test_an_unreadable_instruction_file_is_named(unreflected, app):
    write(app / "CLAUDE.local.md/a")
    assert "CLAUDE.local.md: is a folder" in unreflected("history", app).err
