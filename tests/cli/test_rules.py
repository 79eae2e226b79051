"""`unreflected rules`, and its ids in `unreflected fix`."""

import json
import os
import subprocess

import pytest

from tests.cli.fix_workspace import PASSING, add_sessions, make_project
from tests.cli.proposing import answer, fix, proposal
from tests.helpers import write
from tests.sessions.test_codex import call, rollout, turn
from unreflected_daemon.agents.disk import SIZE_LIMIT

HARMFUL, STALE = "- Test with `python -m pytest`.\n", "- See `docs/gone.md`.\n"
TWICE = "- Keep every test fast.\n"
TEXT = f"# App\n\n{TWICE}{STALE}{HARMFUL}{TWICE}"


def old(path, text):
    os.utime(write(path, text), (1e9, 1e9))
    return path


@pytest.fixture
def app(home, monkeypatch):
    project = make_project(home)
    old(project / "CLAUDE.md", TEXT)
    monkeypatch.chdir(project)
    return project


@pytest.fixture
def rules(unreflected):
    return lambda: json.loads(unreflected("rules", "--json").out)["rules"]


def states(rules):
    return [(os.path.basename(each["path"]), each["line"], each["state"]) for each in rules]


def test_the_worst_comes_first_with_its_evidence(app, rules, unreflected):
    write(app / "AGENTS.md", "- For other agents.\n")
    found = rules()
    assert states(found) == [
        ("CLAUDE.md", 5, "harmful"),
        ("CLAUDE.md", 4, "stale"),
        ("CLAUDE.md", 6, "duplicate"),
        ("AGENTS.md", 1, "unloaded"),
        ("CLAUDE.md", 3, "unknown"),
    ]
    assert (len(found[0]["sessions"]), found[0]["since"][:4]) == (6, "2001")
    shown = unreflected("rules").out
    assert f"{found[1]['tokens'] + found[2]['tokens']} could go" in " ".join(shown.split())
    assert f"Next: unreflected fix apply {found[0]['id']}" in shown


@pytest.mark.parametrize(("count", "end"), [(3, " and `CLAUDE.md:3`."), (5, "3` and 2 more.")])
def test_the_screen_says_where_the_unused_ones_are(app, unreflected, count, end):
    add_sessions(app, 14, PASSING)
    old(app / "CLAUDE.md", "".join(f"- `npm run build` builds part {n}.\n" for n in range(count)))
    shown = " ".join(unreflected("rules").out.split())
    assert "Never came up: `CLAUDE.md:1`, `CLAUDE.md:2`" in shown and end in shown


def test_many_faults_fit_one_screen_and_stay_text(app, unreflected):
    old(app / "CLAUDE.md", "".join(f"- \x1b[2J See `docs/gone{n}.md`.\n" for n in range(50)))
    shown = unreflected("rules").out
    assert shown.count("\n") <= 24 and "more, in --json" in shown and "\x1b" not in shown


@pytest.mark.parametrize(
    ("place", "after", "verdict"),
    [
        (0, TEXT.replace("python", "python3"), "too_early"),
        (1, TEXT.replace(STALE, ""), None),
        (2, TEXT.removesuffix(TWICE), None),
    ],
)
def test_a_fix_is_applied_and_undone(app, rules, unreflected, place, after, verdict):
    name = rules()[place]["id"]
    assert unreflected("fix", "apply", name, "--yes").code == 0
    assert (app / "CLAUDE.md").read_text() == after
    (listed,) = json.loads(unreflected("fix", "list", "--json").out)["fixes"]
    assert (listed["in_place"], listed["verdict"]) == (True, verdict)
    assert bool(json.loads(unreflected("history", "--json").out)["findings"]) == (not verdict)
    assert unreflected("fix", "undo", name).code == 0
    assert (app / "CLAUDE.md").read_text() == TEXT


def test_an_override_is_applied_once(app, rules, unreflected):
    old(app / "CLAUDE.md", f"<!-- BEGIN tool -->\n{HARMFUL}<!-- END tool -->\n")
    name = rules()[0]["id"]
    assert "Applied" in unreflected("fix", "apply", name, "--yes").out
    assert HARMFUL in (app / "CLAUDE.md").read_text() and rules()[0]["state"] != "harmful"
    assert "already in place" in unreflected("fix", "apply", name, "--yes").out


def test_an_ignored_ban_gets_a_guard(app, rules, unreflected):
    old(app / "CLAUDE.md", "- Never run `python -m pytest`.\n")
    (rule,) = rules()
    assert (rule["state"], rule["fix"]["artifact"]) == ("ignored", "hook")
    assert "blocked 6 rightly" in unreflected("fix", "apply", rule["id"], "--yes").out
    assert "A hook" in rules()[0]["reason"]


def test_a_dismissal_follows_its_line(app, rules, unreflected):
    name = rules()[1]["id"]
    assert unreflected("fix", "dismiss", name).code == 0
    old(app / "CLAUDE.md", f"Welcome.\n\n{TEXT}")
    assert name not in unreflected("rules").out
    assert [(each["id"], each["fix"]) for each in rules() if each["dismissed"]] == [(name, None)]
    unreflected("fix", "undo", name)
    assert name in unreflected("rules").out


def test_git_dates_a_line_and_the_file_dates_the_rest(app, rules, unreflected):
    dated = os.environ | {"GIT_COMMITTER_DATE": "2020-02-03T12:00:00Z"}
    for words in ("init -q", "add .", "-c user.name=a -c user.email=a@b commit -qm a"):
        subprocess.run(["git", *words.split()], cwd=app, env=dated, check=True)
    os.utime(app / "CLAUDE.md")
    assert "CLAUDE.md, last changed 2020-02-0" in unreflected("brief").out
    write(app / "CLAUDE.md", f"{TEXT}- Run `python -m pytest -x` too.\n")
    years = {each["line"]: (each["since"][:4] == "2020", each["state"]) for each in rules()}
    assert (years[5], years[7]) == ((True, "harmful"), (False, "unknown"))


def test_a_file_that_cannot_be_read_is_named_and_the_rest_audited(app, rules, unreflected):
    write(app / ".claude/rules/huge.md", "x" * (SIZE_LIMIT + 1))
    os.mkfifo(app / "CLAUDE.local.md")
    result = unreflected("rules")
    assert result.code == 0 and "huge.md" in result.err and "CLAUDE.local.md" in result.err
    assert rules()[0]["state"] == "harmful"


def test_the_page_and_the_brief_have_the_audit(app, rules, unreflected):
    page = unreflected("history", "--format", "html").out
    assert f"unreflected fix apply {rules()[1]['id']}" in page
    brief = unreflected("brief").out
    assert "could not judge 1 instruction" in brief and "- stale, CLAUDE.md: See" in brief


def codex_sessions(project):
    failed = "Exit code: 1\nOutput:\nflag provided but not defined: -fast"
    for day in (1, 2, 3):
        work = [
            *turn(1, f"look at part {day}"),
            *call(1, "shell_command", {"command": "go vet -fast"}, failed),
            *call(2, "shell_command", {"command": "go vet"}, "Exit code: 0\nOutput:\n"),
        ]
        rollout(f"codex-session-{day}", work, day, cwd=str(project))


def test_a_fix_goes_to_the_agent_that_had_the_problem(app, unreflected):
    codex_sessions(app)
    write(app / "AGENTS.md", "# App\n\n- For Codex.\n")
    findings = json.loads(unreflected("history", "--scope", "all", "--json").out)["findings"]
    files = {"go vet" in each["title"]: each["fix"]["changes"][0]["path"] for each in findings}
    assert files == {True: str(app / "AGENTS.md"), False: str(app / "CLAUDE.md")}
    assert "; read by Codex" in unreflected("brief").out
    evidence = [{"session": "codex-session-1", "quote": "look at part 1"}]
    for path, code in (("CLAUDE.md", 1), ("AGENTS.md", 0)):
        file = write(app / "answer.json", answer(proposal(evidence, fix=fix(path=path))))
        assert unreflected("propose", file, "--dry-run").code == code


def test_a_line_is_blamed_only_for_the_agents_that_read_it(app, rules):
    codex_sessions(app)
    old(app / "CLAUDE.md", "- Check with `go vet -fast`.\n")
    old(app / "AGENTS.md", "- Check with `go vet -fast`.\n")
    assert states(rules()) == [("AGENTS.md", 1, "harmful"), ("CLAUDE.md", 1, "unknown")]


def test_a_file_with_two_names_is_audited_once(app, rules):
    codex_sessions(app)
    (app / "AGENTS.md").symlink_to("CLAUDE.md")
    assert [state for *_, state in states(rules())] == ["harmful", "stale", "duplicate", "unknown"]
