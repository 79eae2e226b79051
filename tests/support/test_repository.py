import shutil
import subprocess

import pytest

from unreflected_daemon.support.repository import identity, main_checkout


def git(folder, *arguments):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", "-C", folder, *author, *arguments], check=True, capture_output=True)


def new_repository(folder):
    folder.mkdir(parents=True)
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", f"Start {folder.name}")
    return folder


def test_identity_survives_commits_clones_worktrees_and_moves(home, monkeypatch):
    app, other = new_repository(home / "app"), new_repository(home / "other")
    first = identity(str(app))
    git(app, "commit", "--allow-empty", "-m", "More")
    git(home, "clone", app, "clone")
    git(home / "clone", "worktree", "add", home / "tree")
    app.rename(home / "shop")
    monkeypatch.setenv("GIT_DIR", str(other / ".git"))
    assert {identity(str(home / name)) for name in ("shop", "clone", "tree")} == {first}
    assert first not in (None, identity(str(other)))
    assert main_checkout(str(home / "tree")) == str(home / "clone")


def test_without_a_commit_of_its_own_there_is_no_identity(home):
    app = new_repository(home / "app")
    (app / "hollow/.git").mkdir(parents=True)
    git(app, "init", "new")
    assert [identity(str(app / name)) for name in ("hollow", "new", "absent")] == [None] * 3
