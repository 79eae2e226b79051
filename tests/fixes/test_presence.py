import shutil
import subprocess

import pytest

from tests.fixes.cases import RULE, apply, entry, hook, mend, note, undo
from tests.helpers import write
from unreflected_daemon.fixes.actions import apply_fix
from unreflected_daemon.fixes.ledger import load_ledger
from unreflected_daemon.fixes.model import Tally
from unreflected_daemon.fixes.presence import in_place

TEXT = "# App\n\n- Use npm.\n"


def git(folder, *words):
    who = ["-c", "user.name=a", "-c", "user.email=a@example.invalid"]
    subprocess.run(["git", *who, *map(str, words)], cwd=folder, check=True, capture_output=True)


@pytest.fixture
def app(project):
    write(project / "CLAUDE.md", TEXT)
    for words in ("init", "add .", "commit -m start"):
        git(project, *words.split())
    return project


@pytest.mark.parametrize("make", [note, hook, lambda app: mend(app, "Use npm.")])
def test_a_fix_that_git_takes_out_is_not_in_place_until_it_is_applied_again(app, make):
    apply(app, make(app))
    assert in_place(entry(app))
    git(app, "stash", "-u")
    assert not in_place(entry(app))
    apply(app, make(app), day=1)
    assert in_place(entry(app)) and len(entry(app).attempts) == 1


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("* Run `make test`,\n  not `pytest`.", True),
        ("- Run `make test`, never `pytest`.", True),
        ("- Run `make lint`, not `pytest`.", False),
    ],
)
def test_a_reworded_rule_is_in_place_but_another_rule_is_not_it(app, rule, expected):
    apply(app, note(app))
    write(app / "CLAUDE.md", TEXT + rule)
    assert in_place(entry(app)) == expected


def test_a_new_fix_takes_the_place_of_one_that_is_gone(app):
    apply(app, note(app))
    git(app, "checkout", ".")
    apply(app, hook(app))
    assert [each.fix.artifact for each in entry(app).attempts] == ["hook"]


def test_a_fix_made_in_a_worktree_is_undone_where_it_was_merged(home, app):
    tree = home / "tree"
    git(app, "worktree", "add", tree)
    apply_fix(entry(app), note(tree), Tally(), 0)
    assert in_place(entry(app), str(app))
    git(tree, "commit", "-am", "rule")
    git(app, "merge", "tree")
    git(app, "worktree", "remove", tree)
    assert in_place(entry(app))
    undo(app)
    assert (app / "CLAUDE.md").read_text() == TEXT


def test_a_fix_follows_a_moved_folder(home, app):
    apply(app, hook(app))
    shop = app.rename(home / "shop")
    assert in_place(entry(shop), str(shop))
    assert not apply(shop, hook(shop), day=3)
    assert len(load_ledger()) == len(entry(shop).attempts) == 1
    undo(shop)
    assert not (shop / ".claude").exists()


@pytest.mark.parametrize(
    ("origins", "shared"),
    [
        ((), True),
        (("git@example.invalid:a/app.git", "https://me@example.invalid/a/app"), True),
        (("git@example.invalid:a/app.git", "git@example.invalid:a/other.git"), False),
    ],
)
def test_a_clone_shares_a_fix_but_a_project_from_the_same_template_does_not(
    home, app, origins, shared
):
    apply(app, note(app))
    git(app, "commit", "-am", "rule")
    git(app, "clone", app, clone := home / "clone")
    for folder, origin in zip((app, clone), origins, strict=False):
        git(folder, "config", "remote.origin.url", origin)
    assert bool(entry(clone).attempts) == shared
    undo(clone)
    assert [RULE in (each / "CLAUDE.md").read_text() for each in (app, clone)] == [not shared] * 2


def test_another_repository_does_not_inherit_from_a_folder_that_is_gone(home, app):
    apply(app, note(app))
    shutil.rmtree(app)
    other = write(home / "other/README.md").parent
    for words in ("init", "add .", "commit -m other"):
        git(other, *words.split())
    assert not entry(other).attempts
