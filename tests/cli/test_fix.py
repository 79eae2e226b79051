import json
import os
import re
import shlex
import shutil
import subprocess

import pytest

from tests.cli.fix_workspace import (
    FAILING,
    INSTRUCTIONS,
    LESSON,
    PASSING,
    add_logs,
    add_sessions,
    make_project,
)
from tests.fixes import cases
from tests.fixes.cases import snapshot
from tests.helpers import UNREFLECTED, write
from unreflected_daemon.fixes import actions
from unreflected_daemon.support import files


@pytest.fixture
def project(home, monkeypatch):
    monkeypatch.chdir(make_project(home))
    return home / "app"


@pytest.fixture
def errors(unreflected):
    def found(*options):
        report = json.loads(unreflected("history", "--json", "--scope", "all", *options).out)
        return [finding for finding in report["findings"] if finding["kind"] == "error"]

    return found


@pytest.fixture
def listed(unreflected):
    return lambda *options: json.loads(unreflected("fix", "list", "--json", *options).out)["fixes"]


def test_nothing_is_written_without_consent(project, unreflected, errors, listed):
    name, before = errors()[0]["id"], snapshot(project)
    dry, unasked = unreflected("fix", "apply", name, "--dry-run"), unreflected("fix", "apply", name)
    assert dry.code == 0 and "+++ ~/app/CLAUDE" in dry.out and "python3" in dry.out
    assert unasked.code == 2 and "--yes" in unasked.err
    assert (snapshot(project), listed()) == (before, [])


def test_one_unknown_id_stops_them_all(project, unreflected, errors):
    before = snapshot(project)
    result = unreflected("fix", "apply", errors()[0]["id"], "ffffff", "--yes")
    assert result.code == 2 and "no open finding ffffff" in result.err
    assert snapshot(project) == before
    assert [unreflected("fix", action, "ffffff").code for action in ("undo", "dismiss")] == [2, 2]


def test_a_fix_that_works(project, unreflected, errors, listed):
    name, before = errors()[0]["id"], snapshot(project)
    assert unreflected("fix", "apply", name, "--yes").code == 0
    fixed = snapshot(project)
    assert "already in place" in unreflected("fix", "apply", name, "--yes").out
    assert snapshot(project) == fixed != before
    assert (listed()[0]["verdict"], errors()) == ("too_early", [])
    assert "5 more clean sessions would show" in " ".join(unreflected("fix", "list").out.split())

    add_sessions(project, 10, PASSING)
    (fix,) = listed()
    assert (fix["id"], fix["state"], fix["verdict"]) == (name, "applied", "working")
    assert (fix["before"], fix["after"]) == ({"hit": 6, "exposed": 6}, {"hit": 0, "exposed": 10})

    assert unreflected("fix", "undo", name).code == 0
    assert snapshot(project) == before
    assert (listed()[0]["state"], errors()[0]["id"]) == ("undone", name)
    assert "already undone" in unreflected("fix", "undo", name).out


def test_a_note_that_fails_becomes_a_hook(project, unreflected, errors, listed):
    name, before = errors()[0]["id"], snapshot(project)
    unreflected("fix", "apply", name, "--yes")
    with_note = snapshot(project)
    add_sessions(project, 10, FAILING, PASSING)
    assert listed()[0]["verdict"] == "not_working"
    (back,) = errors()
    assert back["fix"]["artifact"] == "hook" and "not working" in back["adjustment"]

    result = unreflected("fix", "apply", name, "--yes")
    assert "blocked 16 rightly" in result.out and "blocked 0 wrongly" in result.out
    assert with_note.items() < snapshot(project).items()
    assert listed()[0]["artifact"] == "hook"
    assert "fix stays" in unreflected("fix", "undo", name).out
    unreflected("fix", "undo", name)
    assert snapshot(project) == before


def test_a_dismissed_finding_is_not_offered_again(project, unreflected, errors, listed):
    name = errors()[0]["id"]
    assert unreflected("fix", "dismiss", name).code == 0
    add_sessions(project, 3, FAILING, PASSING)
    assert (errors(), listed()[0]["state"]) == ([], "dismissed")
    assert "was dismissed" in unreflected("fix", "apply", name, "--yes").err
    unreflected("fix", "undo", name)
    assert (errors()[0]["id"], listed()) == (name, [])


def test_a_lesson_from_the_logs_is_applied_by_its_id(project, unreflected):
    add_logs(project)
    findings = json.loads(unreflected("reflect", "--json").out)["findings"]
    name = next(finding["id"] for finding in findings if finding["origin"] == "logs")
    assert unreflected("fix", "apply", name.upper(), "--yes").code == 0
    assert f"- {LESSON}\r\n".encode() in (project / "CLAUDE.md").read_bytes()
    unreflected("fix", "undo", name)
    assert (project / "CLAUDE.md").read_bytes() == INSTRUCTIONS


def test_a_project_is_the_same_through_a_link(home, project, unreflected, errors, listed):
    (home / "link").symlink_to(project)
    unreflected("fix", "dismiss", errors("../link")[0]["id"], "--project", home / "link")
    assert (errors(), listed()[0]["state"]) == ([], "dismissed")


@pytest.mark.parametrize("named", [False, True])
def test_a_finding_from_a_source(home, unreflected, errors, listed, named):
    project = make_project(home, folder=home / "export")
    before = snapshot(project)
    name = errors("--source", "export", *[project] * named)[0]["id"]
    options = ("--source", "export", *["--project", project] * named)
    assert unreflected("fix", "apply", name, "--yes", *options).code == 0
    assert "already in place" in unreflected("fix", "apply", name, "--yes", *options).out
    assert snapshot(project) != before
    shutil.rmtree(home / "export")
    assert listed("--project", project)[0]["before"] == {"hit": 6, "exposed": 6}
    assert unreflected("fix", "undo", name).code == 0
    assert snapshot(project) == before


@pytest.mark.parametrize("place", [".", "checkout"])
def test_the_printed_command_applies_what_another_machine_found(
    home, unreflected, monkeypatch, place
):
    make_project(home, "theirs", folder=home / "export")
    write(home / "checkout/CLAUDE.md", INSTRUCTIONS)
    (home / "checkout/.git").mkdir()
    monkeypatch.chdir(home / place)
    report = unreflected("history", home / "checkout", "--source", home / "export").out
    printed = re.search(r"unreflected (fix apply .*)", report)[1].replace("~", str(home))
    assert unreflected(*shlex.split(printed), "--yes").code == 0
    assert "python3" in (home / "checkout/CLAUDE.local.md").read_text()


def test_a_problem_of_several_projects_gets_a_user_level_fix(home, unreflected, errors, listed):
    projects = [make_project(home, name) for name in ("one", "two", "three")]
    (shared,) = errors("--all")
    assert unreflected("fix", "apply", shared["id"], "--yes").code == 0
    assert "python3" in (home / ".claude/CLAUDE.md").read_text()
    assert errors(projects[0]) == []
    assert listed("--project", projects[0])[0]["before"]["hit"] == 18
    unreflected("fix", "undo", shared["id"], "--project", projects[0])
    assert not (home / ".claude/CLAUDE.md").exists()


def test_the_command_printed_for_a_problem_of_several_projects_works(home, unreflected):
    for name in ("one", "two", "three"):
        make_project(home, name)
    report = unreflected("history", "--all", "--scope", "all").out
    printed = report.partition("unreflected fix apply ")[2].partition("\n")[0].split()
    assert unreflected("fix", "apply", *printed, "--yes").code == 0
    assert "python3" in (home / ".claude/CLAUDE.md").read_text()


def test_an_interrupted_fix_is_listed_and_completed(project, unreflected, listed, monkeypatch):
    def interrupted(path, *arguments, real=files.write_atomic, **options):
        if path.endswith("settings.json"):
            raise KeyboardInterrupt
        real(path, *arguments, **options)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(actions.files, "write_atomic", interrupted)
        cases.apply(project, cases.hook(project))
    assert "interrupted" in unreflected("fix", "list").out
    assert unreflected("fix", "apply", "aaaaaa", "--yes").code == 0
    assert (project / ".claude/settings.json").exists()
    assert listed()[0]["interrupted"] is None


def test_concurrent_commands_apply_a_fix_once(project, errors, listed):
    command = [*UNREFLECTED, "fix", "apply", errors()[0]["id"], "--yes"]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(4)]
    printed = [run.communicate()[0] for run in runs]
    assert [run.returncode for run in runs] == [0] * 4
    assert sum("Applied" in text for text in printed) == 1
    assert len(listed()) == 1 and not os.path.exists(project / ".claude/hooks")
