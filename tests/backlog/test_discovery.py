import marshal
import os

import pytest

from tests.helpers import write
from tests.platforms import needs_any_bytes_in_names
from tests.watching import STATE, make_project
from unreflected_daemon.backlog.discovery import Rules
from unreflected_daemon.backlog.index import scan


def found(*roots, **rules):
    index = scan(map(str, roots), Rules(**rules))
    return [os.path.relpath(project.path, roots[0]) for project in index.projects()]


def test_projects_nest_but_not_inside_memory_or_node_modules(home):
    for path in (".", "a", "a/b", "a/memory/c", "node_modules/d", "node_modules", ".hidden/e"):
        make_project(home / path)
    assert found(home) == found(home, default_excludes=False) == [".", ".hidden/e", "a", "a/b"]


def test_tool_folders_are_skipped_by_default(home):
    below = [".git/a", "__pycache__/a", "cache/a", "env/a"]
    for path in below:
        make_project(home / path)
    write(home / "env/pyvenv.cfg")
    write(home / "cache/CACHEDIR.TAG")
    assert found(home) == []
    assert found(home, default_excludes=False) == below


@pytest.mark.parametrize("name", [".git", "env"])
def test_neither_the_root_nor_a_project_is_ever_skipped(home, name):
    make_project(home / name / "inner")
    write(home / "env/pyvenv.cfg")
    assert found(home / name) == ["inner"]
    make_project(home / name)
    assert found(home) == [name, f"{name}/inner"]


@pytest.mark.parametrize(
    ("glob", "left"),
    [
        ("old*", ["x/app"]),
        ("old/", ["x/app", "x/older"]),
        ("x/*", ["old/app"]),
        ("./old", ["x/app", "x/older"]),
        ("**/old/app", ["x/app", "x/older"]),
        ("~/*/x", ["old/app"]),
        ("*dev*", ["old/app", "x/app", "x/older"]),
    ],
)
def test_exclude_matches_a_name_or_a_path(home, glob, left):
    for path in ("old/app", "x/app", "x/older"):
        make_project(home / "[dev]" / path)
    assert found(home / "[dev]", exclude=(glob,)) == left


def test_links_are_followed_only_for_the_root_and_the_parts_of_a_project(home):
    outside, dev = make_project(home / "outside"), home / "dev"
    (dev / "b/memory").mkdir(parents=True)
    (dev / "a").mkdir()
    (dev / "a/memory").symlink_to(outside / "memory")
    (dev / "b/memory/log").symlink_to(outside / "memory/log")
    (dev / "link").symlink_to(outside)
    (dev / "loop").symlink_to(dev)
    (dev / "memory").symlink_to("memory")
    (home / "alias").symlink_to(dev)
    assert found(home / "alias") == ["a", "b"]


def test_overlapping_roots_count_a_project_once(home):
    app = make_project(home / "dev/app")
    (home / "alias").symlink_to("dev")
    assert found(home / "dev", app, home / "alias") == ["app"]


def test_a_tree_deeper_than_any_path_gives_a_warning(home):
    make_project(home / "app")
    for _ in range(30):
        os.mkdir("d" * 200)
        os.chdir("d" * 200)
    os.chdir(home)
    index = scan([str(home)], Rules())
    assert len(index.projects()) == 1
    assert [warning.code for warning in index.warnings()] == ["unreadable"]


def _cannot_fork():
    raise BlockingIOError


def _fork_a_child_that_fails(fork=os.fork):
    """It takes jobs, but never reports."""
    if not (pid := fork()):
        marshal.dumps = None
    return pid


@pytest.mark.parametrize("fork", [os.fork, _cannot_fork, _fork_a_child_that_fails])
@needs_any_bytes_in_names
def test_several_processes_find_what_one_does(home, monkeypatch, fork):
    for number in range(300):
        write(make_project(home / f"{number}/\udcff") / STATE, "[" * (number % 2) + "{}")
    alone = scan([str(home)], Rules())
    monkeypatch.setattr(os, "fork", fork)
    shared = scan([str(home)], Rules(), processes=3)
    assert (len(alone.projects()), len(alone.warnings())) == (300, 150)
    assert (shared.projects(), shared.warnings()) == (alone.projects(), alone.warnings())


def test_a_project_whose_only_entry_is_a_linked_memory_is_found(home):
    (home / "dev/leaf").mkdir(parents=True)
    (home / "dev/leaf/memory").symlink_to(make_project(home / "outside") / "memory")
    assert found(home / "dev") == ["leaf"]
