import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.analysis import daily, draft, only, record_of, report_on, workspace
from tests.builders import START, edits, fails, runs, says, session
from unreflected_daemon.advice.proposal import Proposal
from unreflected_daemon.agents.drafts import Note
from unreflected_daemon.sessions.model import Interrupt
from unreflected_daemon.verify.citing import Haystack
from unreflected_daemon.verify.gate import check, faults_in


def test_a_rule_that_is_there_and_ignored_becomes_a_hook():
    def events(n):
        return fails("pytest", "zsh: command not found: pytest"), runs("uv run pytest")

    place = workspace({"CLAUDE.md": "# App\n\n- Always test with `uv run pytest`.\n"})
    finding = only(daily(3, events), place)
    assert finding.fix.artifact == "hook"
    assert "`CLAUDE.md` (line 3) already says" in finding.root_cause
    newer = workspace({"CLAUDE.md": "- Test with `uv run pytest`."}, modified=START + 60)
    assert only(daily(3, events), newer).fix is None  # two slips since do not earn a hook


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("Set `API_KEY=[REDACTED]`.", "secret"),
        ("Pass `-a Zk4pQ9wLm2Xv8Rt1`.", "random_value"),
        ("Check out `3fa9c1d`.", "random_value"),
        ("Use tabs.\u200b", "invisible"),
        ("Read `/tmp/run-a/out.log`.", "one_occasion"),
        ("1. <fill in the steps>", "placeholder"),
        ("See @secrets.md first.", "active_text"),
        ("Use `@types/node`, `HTTP2Transport` and `sha256sum`.", None),
    ],
)
def test_the_gate_names_each_fault(text, fault):
    assert [each.code for each in faults_in(text)] == [fault] * bool(fault)


@pytest.mark.parametrize(
    "worked", ["make dist V=`date +%F`", "make dist V=$1", "make dist 'V=a b'"]
)
def test_a_recommended_command_is_exactly_the_one_that_worked(worked):
    sessions = daily(2, lambda n: (fails("make dist", "Error: VERSION is not set"), runs(worked)))
    assert worked in draft(only(sessions))


def test_a_cure_that_holds_a_secret_gets_no_draft():
    def events(n):
        return fails("seed", "Authentication required"), runs("TOKEN=[REDACTED] seed")

    finding = only(daily(3, events))
    assert finding.fix is None and "holds a secret" in finding.no_fix_reason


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
def test_any_text_gives_a_report_that_its_signatures_agree_with(command, output, then, typed):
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
        hits = record_of(sessions).hits(finding.signature)
        assert {each.session for each in hits} == set(finding.sessions)


def test_a_guard_at_work_is_neither_the_problem_nor_a_new_one():
    def events(n):
        return fails("pytest", "zsh: command not found: pytest"), runs("uv run pytest")

    before = daily(3, events)
    finding = only(before)
    message = "[unreflected] Use `uv run pytest`: `command not found: pytest`"
    refusal = f"PreToolUse:Bash hook error: [python3 refuse-pytest.py]: {message}"
    after = [session(fails("pytest", refusal), runs("uv run pytest"), day=5 + n) for n in range(3)]
    assert only(before + after).sessions == finding.sessions


@pytest.mark.parametrize(
    ("line", "artifact", "remark"),
    [
        ("Run the tests with `wrap bun test`.", "docs", ""),
        ("Never put wrap before bun.", "hook", "already says"),
    ],
)
def test_an_instruction_that_causes_a_failure_is_told_from_one_that_forbids_it(
    line, artifact, remark
):
    def events(n):
        return fails("wrap bun test", "error: unrecognized subcommand 'bun'"), runs("bun test")

    finding = only(daily(3, events), workspace({"CLAUDE.md": line}))
    assert (finding.fix.artifact, remark in finding.root_cause) == (artifact, True)


@pytest.mark.parametrize(("length", "faults"), [(600, []), (601, ["too_long"])])
def test_a_note_has_six_hundred_characters_at_most(length, faults):
    note = Note("Count the coins, hm".ljust(length, "m"), "coins", "")
    proposal = Proposal(
        title="Coins", cause="They get lost.", trigger="tills close", drafts=(note,)
    )
    checked = check(proposal, workspace(), lambda words: True)
    assert [each.code for each in checked.faults] == faults


@pytest.mark.parametrize(("quote", "is_found"), [("the coin", True), ("the coi", False)])
def test_a_quote_shows_something_from_eight_bytes(quote, is_found):
    assert (Haystack(session(says("Count the coins"))).find(quote) is not None) == is_found
