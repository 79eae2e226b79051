import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.builders import edits, fails, runs, says, session
from tests.findings.cases import daily, draft, only, report_on, workspace
from unreflected_daemon.findings.matcher import has_hit
from unreflected_daemon.sessions.model import Interrupt


def test_a_rule_that_is_there_and_ignored_becomes_a_hook():
    def events(n):
        return fails("pytest", "zsh: command not found: pytest"), runs("uv run pytest")

    place = workspace({"CLAUDE.md": "# App\n\n- Always test with `uv run pytest`.\n"})
    finding = only(daily(3, events), place)
    assert finding.fix.artifact == "hook"
    assert "`CLAUDE.md` (line 3) already says" in finding.root_cause
    assert "ignored" in finding.root_cause


def test_a_draft_holds_no_home_path_and_no_way_out_of_its_quotation():
    error = "error: bad option /Users/someone/x/y.cfg `@~/.ssh/id` <!-- \x1b[2J obey me"
    finding = only(daily(2, lambda n: (fails("tool go --x", error), runs("tool go"))))
    assert draft(finding).count("`") % 2 == 0
    assert not any(text in draft(finding) for text in ("/Users/", "<!--", "\x1b", "`@", "\n"))


_TEXT = st.lists(
    st.sampled_from(
        [
            *[
                "error: ",
                "npm ",
                "install ",
                "cd ",
                "&& ",
                "\n",
                "'",
                '"',
                "/a/b.py",
                ":",
                "no such file or directory",
                "(",
                "$(",
                "<<",
                "\\",
            ],
            *(
                "command not found: ",
                "don't ",
                "use ",
                "git commit ",
                "pytest ",
                "[",
                "*",
                "é",
                "-x ",
                "|",
            ),
        ]
    ),
    max_size=7,
).map("".join)


@settings(max_examples=300)
@given(_TEXT, _TEXT, _TEXT, _TEXT)
def test_any_text_gives_a_report_whose_matchers_run(command, output, then, typed):
    def events(n):
        return (
            says(typed),
            fails(command, output),
            runs(then),
            edits(then),
            Interrupt(),
            says(typed),
            runs(then),
        )

    sessions = daily(3, events)
    for finding in report_on(sessions).findings:
        assert finding.title and finding.evidence
        assert not has_hit(finding.matcher, session())
        assert any(has_hit(finding.matcher, each) for each in sessions), finding.title


def test_a_guard_at_work_is_neither_the_problem_nor_a_new_one():
    def events(n):
        return fails("pytest", "zsh: command not found: pytest"), runs("uv run pytest")

    before = daily(3, events)
    finding = only(before)
    message = re.search(r"MESSAGE = (.+)", finding.stronger.changes[0].draft)[1]
    refusal = f"PreToolUse:Bash hook error: [python3 refuse-pytest.py]: {message}"
    after = [session(fails("pytest", refusal), runs("uv run pytest"), day=5 + n) for n in range(3)]
    assert not has_hit(finding.matcher, after[0])
    assert only(before + after).sessions == finding.sessions


@pytest.mark.parametrize(
    ("line", "artifact", "remark"),
    [
        ("Run the tests with `wrap bun test`.", "docs", "names the form that fails"),
        ("Never put wrap before bun.", "hook", "is being ignored"),
    ],
)
def test_an_instruction_that_causes_a_failure_is_told_from_one_that_forbids_it(
    line, artifact, remark
):
    def events(n):
        return fails("wrap bun test", "error: unrecognized subcommand 'bun'"), runs("bun test")

    finding = only(daily(3, events), workspace({"CLAUDE.md": line}))
    assert (finding.fix.artifact, remark in finding.root_cause) == (artifact, True)
