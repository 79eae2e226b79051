import errno
import json

import pytest

from tests.cli.fix_workspace import FAILING, PASSING, make_project, store_of
from tests.cli.proposing import RULE, WISHES, answer, fix, proposal, talk
from tests.helpers import write
from unreflected_daemon.support import files

SKILL = "---\ndescription: Check a page\n---\n1. Run `make test`.\n"


@pytest.fixture
def propose(unreflected, home):
    def run(*proposals, flags=(), **more):
        file = write(home / "answer.json", answer(*proposals, **more))
        code, out, _ = unreflected("propose", file, "--json", *flags)
        result = json.loads(out)
        assert code == bool(result["rejected"])
        return result

    return run


@pytest.fixture
def findings(unreflected):
    return lambda *more: json.loads(unreflected("history", "--json", *more).out)["findings"]


def codes(result):
    return [reason["code"] for each in result["rejected"] for reason in each["reasons"]]


def test_an_accepted_proposal_is_a_finding_that_can_be_applied_undone_and_dismissed(
    owner, propose, unreflected, findings
):
    project, evidence = owner
    before = (project / "CLAUDE.md").read_text()
    (taken,) = propose(proposal(evidence))["accepted"]
    (found,) = findings()
    assert (found["id"], found["author"], found["recurring"]) == (taken["id"], "model", True)
    assert [(each["quote"], each["line"]) for each in found["evidence"]] == [(w, 1) for w in WISHES]
    assert taken["id"] in unreflected("reflect", "--json").out

    unreflected("fix", "apply", taken["id"], "--yes")
    assert (project / "CLAUDE.md").read_text() == before.replace("fast.\n", f"fast.\n{RULE}\n")
    assert findings() == []
    unreflected("fix", "undo", taken["id"])
    assert (project / "CLAUDE.md").read_text() == before
    unreflected("fix", "dismiss", taken["id"])
    assert findings() == []
    assert codes(propose(proposal(evidence, title="In other words"))) == ["settled"]


def test_it_is_stored_once_and_a_dry_run_stores_nothing(owner, propose, findings):
    assert propose(proposal(owner[1]), flags=["--dry-run"])["accepted"]
    assert findings() == []
    (first,) = propose(proposal(owner[1][:1] * 3))["accepted"]
    assert [each["recurring"] for each in findings()] == [False]
    (second,) = propose(proposal(owner[1], title="Worded anew"))["accepted"]
    assert (second["id"], len(second["sessions"]), len(findings())) == (first["id"], 3, 1)


def test_a_quote_must_be_in_the_session_that_it_names(owner, propose):
    first, second, _ = owner[1]
    result = propose(
        proposal([first | {"quote": second["quote"]}]),
        proposal([second | {"quote": "you forgot to click on it"}]),
        proposal([first | {"session": "nobody"}]),
        proposal([first | {"quote": "the"}]),
        {"kind": "rumour"},
        proposal([first]),
    )
    assert codes(result) == [*["quote_not_found"] * 2, "unknown_source", "short_quote", "bad_form"]
    assert WISHES[1] in result["rejected"][1]["reasons"][0]["message"]
    assert len(result["accepted"]) == 1


def hook(**parameters):
    return {"artifact": "hook", "why": "It is forgotten.", "hook": {"name": "ours"} | parameters}


@pytest.mark.parametrize(
    ("remedy", "code"),
    [
        (fix(path="../CLAUDE.md"), "bad_path"),
        (fix(path=".git/hooks/pre-commit"), "bad_path"),
        (fix(path=".claude/settings.json"), "bad_path"),
        (fix("code", path="/etc/hosts"), "bad_path"),
        (fix(draft="- Keep tests fast."), "already_said"),
        (fix(draft="- Read @notes.md first."), "active_text"),
        (fix(draft="- Do not wait: run `git push --force`."), "drastic"),
        (fix(draft="word " * 200), "too_long"),
        (fix(old="Spaces."), "old_not_found"),
        (fix(draft=None), "empty"),
        (fix(section="Testing <!-- hidden"), "active_text"),
        (fix("hook", path=".claude/hooks/x.py"), "bad_hook"),
        (hook(template="check", command="make test; make clean"), "bad_hook"),
        (hook(template="check", command="make lint"), "untried"),
        (hook(template="guard", starts=["npm"], message="No.", name="../x"), "not_placed"),
        (hook(template="guard", script="print(1)"), "bad_form"),
        (fix("skill", path="skills/a/SKILL.md", draft="---\nhooks: x\n" + SKILL[4:]), "bad_skill"),
        (fix("skill", path="skills/a/SKILL.md", draft=SKILL + "!`date`"), "active_text"),
    ],
)
def test_a_fix_is_refused(owner, propose, remedy, code):
    assert codes(propose(proposal(owner[1], fix=remedy))) == [code]


@pytest.mark.parametrize(
    ("remedy", "path", "holds"),
    [
        (
            fix(old="Keep tests fast.", draft="Keep tests true."),
            "CLAUDE.md",
            "\n- Keep tests true.\n",
        ),
        (fix(old="- Tabs.", draft=None), "CLAUDE.md", "## Style\n"),
        (fix(draft="- Never run `git push --force`."), "CLAUDE.md", "Never run"),
        (
            fix("skill", path="skills/a/SKILL.md", draft=SKILL),
            ".claude/skills/a/SKILL.md",
            "1. Run",
        ),
        (fix("command", path="commands/a.md", draft=SKILL), ".claude/commands/a.md", "1. Run"),
        (fix("rule", path=".claude/rules/ui.md", globs=["ui/**"]), ".claude/rules/ui.md", "ui/**"),
        (hook(template="check", command="make test"), ".claude/hooks/ours.py", "'make test'"),
        (
            hook(template="guard", starts=["npm"], message="Use make."),
            ".claude/hooks/ours.py",
            "Use make.",
        ),
    ],
)
def test_a_fix_is_made(owner, propose, unreflected, remedy, path, holds):
    project, evidence = owner
    (taken,) = propose(proposal(evidence, fix=remedy))["accepted"]
    assert unreflected("fix", "apply", taken["id"], "--yes").code == 0
    text = (project / path).read_text()
    assert holds in text
    assert all(each.get("old", "\0") not in text for each in remedy.get("changes", ()))


def test_a_command_that_never_worked_is_marked_in_the_diff(owner, propose, unreflected):
    draft = "- On `page is not ready`, run `make test <name>`, then `make e2e`, and not `make all`."
    draft += " There `make dist` fails with `missing target 'dist'`."
    (taken,) = propose(proposal(owner[1], fix=fix(draft=draft)))["accepted"]
    assert taken["untried"] == ["make e2e"]
    shown = unreflected("fix", "apply", taken["id"], "--dry-run").out
    assert "untried: no session ran `make e2e`" in shown


def verdict(unreflected):
    (status,) = json.loads(unreflected("fix", "list", "--json").out)["fixes"]
    return status["verdict"], status["after"]["hit"], status["after"]["exposed"]


def test_two_quotes_of_a_failure_count_all_its_sessions_and_need_no_later_brief(
    home, monkeypatch, propose, unreflected, findings
):
    project = make_project(home)
    monkeypatch.chdir(project)
    (ours,) = findings()
    evidence = [{"session": one, "quote": "command not found"} for one in ours["sessions"][:2]]
    (taken,) = propose(proposal(evidence, kind="error", replaces=[ours["id"]]))["accepted"]
    (theirs,) = findings()
    assert (theirs["id"], theirs["sessions"]) == (taken["id"], ours["sessions"])
    assert theirs["impact"]["steps"] == ours["impact"]["steps"] > 0

    unreflected("fix", "apply", taken["id"], "--yes")
    for number in range(6):
        talk(project, "Go on", -0.001 * (number + 1), *[FAILING] * (number == 0), PASSING)
    assert verdict(unreflected) == ("working", 1, 6)


@pytest.fixture
def applied(owner, propose, unreflected):
    """A fix that only meaning defines, and six sessions after it."""
    (taken,) = propose(proposal(owner[1]))["accepted"]
    unreflected("fix", "apply", taken["id"], "--yes")
    return taken["id"], [talk(owner[0], f"open page {n}", -0.001 * n) for n in range(1, 7)]


def test_only_sessions_of_an_answered_brief_make_it_working(applied, propose, unreflected):
    propose()
    assert verdict(unreflected) == ("too_early", 0, 0)
    assert f"{applied[0]} WATCH (applied" in unreflected("brief", "--last", "2").out
    assert verdict(unreflected) == ("too_early", 0, 0)
    propose()
    assert verdict(unreflected) == ("too_early", 0, 2)
    unreflected("brief")
    propose(again=[{"id": applied[0], "evidence": [{"session": "nobody", "quote": "open page"}]}])
    assert verdict(unreflected) == ("too_early", 0, 2)
    propose()
    assert verdict(unreflected) == ("working", 0, 6)


def test_a_brief_with_an_unprinted_page_was_not_read(owner, applied, propose, unreflected):
    write(owner[0] / "CLAUDE.local.md", "- A long line of instruction.\n" * 900)
    pages = int(unreflected("brief").out.split()[-1])
    propose()
    assert pages > 1 and verdict(unreflected) == ("too_early", 0, 0)
    for page in range(2, pages + 1):
        unreflected("brief", "--page", page)
    propose()
    assert verdict(unreflected) == ("working", 0, 6)


def test_cited_recurrences_make_it_not_working(applied, propose, unreflected):
    name, later = applied
    unreflected("brief")
    propose(again=[{"id": name, "evidence": [{"session": s, "quote": "open page"} for s in later]}])
    assert verdict(unreflected) == ("not_working", 6, 6)


def test_a_log_in_any_language_is_quoted_and_checked(owner, propose, unreflected):
    project, name = owner[0], "memory/log/2026-03-01.md"
    write(project / name, "# 記録\n\nテストの前に\nデータベースを起動すること。\n")
    assert f"## Log {name}" in unreflected("brief", "--for", "logs").out
    assert codes(propose(proposal([{"log": name, "quote": "キャッシュを消す"}]))) == [
        "quote_not_found"
    ]
    (taken,) = propose(proposal([{"log": name, "quote": "データベースを起動する"}]))["accepted"]
    (found,) = json.loads(unreflected("reflect", "--json").out)["findings"]
    assert (found["author"], found["origin"], found["evidence"][0]["line"]) == ("model", "logs", 4)
    unreflected("fix", "apply", taken["id"], "--yes")
    assert RULE in (project / "CLAUDE.md").read_text()
    assert verdict(unreflected) == ("too_early", 0, 0)


def test_a_source_is_enough_to_find_it_again(owner, home, monkeypatch, propose, findings):
    monkeypatch.chdir(home)
    source = ("--source", store_of(owner[0]))
    propose(proposal(owner[1]), flags=source)
    (found,) = findings(*source)
    assert found["fix"]["changes"][0]["path"] == str(owner[0] / "CLAUDE.md")


def test_forget_deletes_the_quotes(owner, home, propose, unreflected):
    propose(proposal(owner[1]))
    stored = home / ".local/share/unreflected/proposals.json"
    assert WISHES[0] in stored.read_text() and stored.stat().st_mode & 0o777 == 0o600
    unreflected("forget", owner[0])
    assert WISHES[0] not in stored.read_text()


@pytest.mark.parametrize(
    "text",
    ["", "[]", '{"proposals": [', '{"version": 2, "proposals": []}', '{"proposals": ["\\ud800"]}'],
)
def test_an_unusable_file_is_named(owner, home, unreflected, text):
    code, _, err = unreflected("propose", write(home / "bad.json", text))
    assert code == 2 and "bad.json: is not" in err


def test_a_damaged_store_is_kept_and_the_plain_report_stands(owner, home, unreflected):
    stored = write(home / ".local/share/unreflected/proposals.json", "{")
    code, _, err = unreflected("history")
    assert code == 0 and "proposals.json" in err
    assert unreflected("propose", write(home / "a.json", answer())).code == 2
    assert stored.read_text() == "{"


def test_a_read_only_data_folder_is_explained(owner, home, monkeypatch, unreflected):
    def refuse(path, *_, **__):
        raise OSError(errno.EROFS, "Read-only file system", path)

    monkeypatch.setattr(files, "write_atomic", refuse)
    code, out, err = unreflected("propose", write(home / "a.json", answer(proposal(owner[1]))))
    assert (code, out) == (2, "") and "outside it" in err
