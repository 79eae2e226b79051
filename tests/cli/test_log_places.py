"""`logs.also`, and a `memory/log` in a hidden folder of a repository."""

import json
import os

import pexpect
import pytest

from tests.helpers import UNREFLECTED, configure, write
from tests.watching import STATE, add_log
from unreflected_daemon.support.config import load_config

NOTES = [".learnings/a.md", "docs/solutions/db/b.md", "memory/2026-03-01.md", "tasks/LESSONS.md"]
ALSO = '[logs]\nalso = [".learnings", "docs/solutions/**", "memory/*.md", "./tasks/lessons.md"]\n'


@pytest.fixture
def shop(dev, monkeypatch):
    write(dev / "shop/.git", "gitdir: elsewhere")
    for name in NOTES:
        write(dev / "shop" / name, "# Notes\n")
    monkeypatch.chdir(dev / "shop")
    return dev / "shop"


@pytest.fixture
def waiting(unreflected_logs, dev):
    def scan():
        projects = json.loads(unreflected_logs("--json", dev).out)["projects"]
        return {os.path.relpath(each["path"], dev): each["unreflected"] for each in projects}

    return scan


def test_without_the_setting_the_scan_sees_none_of_them(shop, waiting):
    assert waiting() == {}


def test_a_repository_with_a_match_is_a_project(shop, dev, waiting, unreflected_logs):
    configure(ALSO)
    write(dev / "no repository/tasks/lessons.md")
    write(dev / "no match/.git/HEAD")
    write(add_log(dev / "plain").parents[2] / "tasks/lessons.md")
    assert waiting() == {"plain": ["a.md", "tasks/lessons.md"], "shop": NOTES}
    assert "\n   - tasks/LESSONS.md\n" in unreflected_logs(dev).out
    assert unreflected_logs("-n", dev).out.startswith("[dryrun] Would check 2 projects:")


def test_any_depth_leaves_out_what_is_not_the_projects_own(shop, waiting):
    configure('logs.also = ["docs/**"]')
    for name in ("node_modules/x.md", ".cache/x.md", ".x.md", "x.txt", "sub/.git/a", "sub/x.md"):
        write(shop / "docs" / name)
    (shop / "docs/round").symlink_to(shop / "docs")
    assert waiting() == {"shop": ["docs/solutions/db/b.md"]}


@pytest.mark.parametrize(
    ("inside", "given"),
    [
        (".", "tasks/LESSONS.md"),
        (".", "./tasks/LESSONS.md"),
        ("docs", "tasks/LESSONS.md"),
        ("tasks", "LESSONS.md"),
        ("..", "shop/tasks/LESSONS.md"),
    ],
)
def test_its_key_is_its_path(shop, unreflected, waiting, inside, given):
    configure(ALSO)
    os.chdir(inside)
    assert unreflected("mark", given) == (0, "Marked 1 log as reflected in ~/dev/shop.\n", "")
    assert list(json.loads((shop / STATE).read_text())["processed"]) == ["./tasks/LESSONS.md"]
    assert waiting() == {"shop": NOTES[:3]}


def test_a_folder_named_log_does_not_clash_with_memory_log(shop, unreflected, waiting):
    configure('logs.also = ["log/*.md", "a.md"]')
    for name in ("memory/log/a.md", "log/a.md", "a.md"):
        write(shop / name)
    unreflected("mark", "memory/log/a.md")
    assert waiting() == {"shop": ["a.md", "log/a.md"]}
    unreflected("mark", "--all")
    keys = json.loads((shop / STATE).read_text())["processed"]
    assert list(keys) == ["log/a.md", "./a.md", "./log/a.md"]


@pytest.mark.parametrize("setting", ["", 'logs.also = [".ai/memory/log"]'])
def test_a_hidden_memory_log_is_counted_once_and_marked_from_the_root(
    shop, unreflected, waiting, setting
):
    configure(setting)
    add_log(shop / ".ai")
    assert waiting() == {"shop/.ai": ["a.md"]}
    assert unreflected("mark", "--all").code == 0
    assert waiting() == {"shop/.ai": []}
    assert not (shop / STATE).exists()


@pytest.mark.parametrize("glob", ["", "/notes/*.md", "~/notes", "../*.md", "notes/*.txt"])
def test_a_glob_that_can_match_no_log_is_refused(shop, unreflected_logs, glob):
    configure(f'logs.also = ["{glob}"]')
    assert f"logs.also: {glob!r} must" in unreflected_logs().err


def test_the_daemon_follows_the_setting_and_the_places(shop, dev, start_daemon):
    daemon = start_daemon(dev)
    configure(ALSO)
    assert daemon.wait_for_count(4)["projects"][0]["unreflected"] == NOTES
    write(shop / "docs/solutions/new/deeper/c.md")
    daemon.wait_for_count(5)
    (shop / ".git").unlink()
    daemon.wait_for_count(0)


LESSON = "# Till work today\n\n## Lessons\n\n- Restart the spooler before printing receipts.\n"


def changes(unreflected, *project):
    findings = json.loads(unreflected("reflect", "--json", *project).out)["findings"]
    return {each["id"]: each["fix"]["changes"][0] for each in findings}


def test_lessons_in_a_hidden_folder_go_to_the_roots_instructions(shop, unreflected, start_daemon):
    instructions = write(shop / "AGENTS.md", "# Shop\n")
    write(shop / "memory/log/a.md")
    write(shop / ".ai/memory/log/a.md", LESSON)
    assert start_daemon(shop).status()["totals"]["open_findings"] == 1
    ((name, change),) = changes(unreflected).items()
    assert change["path"] == str(instructions)
    os.chdir(".ai")
    assert changes(unreflected) == {name: change}
    assert unreflected("fix", "apply", name, "--yes").code == 0
    assert "spooler" in instructions.read_text()


def test_reflect_offers_only_the_lesson_added_to_a_marked_file(shop, unreflected):
    path = write(shop / "tasks/LESSONS.md", LESSON)
    assert "tasks/lessons.md (1 file)" in unreflected("reflect").out
    configure(ALSO)
    unreflected("mark", "--all")
    assert changes(unreflected) == {}
    write(path, LESSON + "- Flush the price cache after every import.\n")
    (change,) = changes(unreflected).values()
    assert "price cache" in change["draft"]


def test_reflect_reads_the_places_as_soon_as_they_are_accepted(shop):
    child = pexpect.spawn(UNREFLECTED[0], [*UNREFLECTED[1:], "reflect"])
    child.expect_exact("in every project? [y/N]")
    child.sendline("y")
    child.expect_exact("Mark 4 logs as reflected?")
    child.close(force=True)


def test_doctor_gives_a_setting_that_finds_them(shop, dev, unreflected, waiting, home):
    write(dev / "lib/.git/HEAD")
    write(dev / "lib/memory/README.md")
    os.chdir(dev / "lib")
    assert "Not counted" not in unreflected("doctor").out
    configure('roots = ["dev"]')
    (line,) = (line for line in unreflected("doctor").out.splitlines() if "also = " in line)
    configure(f'roots = ["dev"]\n[logs]\n{line}')
    assert waiting()["shop"] == NOTES
    assert "Not counted" not in unreflected("doctor").out


@pytest.mark.parametrize("before", ["", '[Logs]\r\nALSO = ["x"] # mine\r\n', 'logs.also = ["x"]'])
def test_on_a_terminal_they_are_added_when_asked(shop, before):
    path = configure(f"# my settings\r\n{before}")
    child = pexpect.spawn(UNREFLECTED[0], [*UNREFLECTED[1:], "doctor"])
    child.expect_exact("[y/N]")
    child.sendline("y")
    child.expect(pexpect.EOF)
    assert len(load_config().logs.also) == 4 + bool(before)
    assert path.read_bytes().startswith(b"# my settings\r\n")
