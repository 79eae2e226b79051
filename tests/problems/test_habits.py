"""The detectors of corrections, workflows, decisions, invariants, primitives and knowledge."""

import pytest

from tests.analysis import daily, draft, drafts, only, record_of, report_on, workspace
from tests.builders import PROJECT, edits, reads, replies, runs, says, session
from unreflected_daemon.agents.workspace import Installed
from unreflected_daemon.sessions.model import Interrupt, Primitive, ToolCall

TASKS = ["Add paging", "Speed up search", "Repair the export", "Translate the footer", "Log errors"]


def commits():
    return runs("git status"), runs("git add a.py"), runs('git commit -m "x"')


@pytest.mark.parametrize(
    "wordings",
    [
        [
            "don't mock the database",
            "No, never mock the database in tests",
            "stop mocking the database",
        ],
        ["die Datenbank nicht mocken", "bitte keine Datenbank mocken", "Datenbank nie mocken!"],
        ["不要模拟数据库", "测试里不要模拟数据库", "别模拟数据库"],
    ],
)
def test_corrections_group_by_subject_in_any_language(wordings):
    sessions = daily(
        3, lambda n: (says(TASKS[n]), edits(f"t{n}.py"), Interrupt(), says(wordings[n]))
    )
    finding = only(sessions)
    assert (finding.kind, len(finding.sessions)) == ("correction", 3)
    assert any(words[-6:-1] in draft(finding) for words in wordings)


def test_the_reason_for_refusing_a_command_becomes_a_rule():
    def events(n):
        refused = runs("npm install zod", "The user doesn't want to proceed", "rejected")
        return says(TASKS[n]), refused, says("use pnpm", "rejection"), runs("pnpm add zod")

    assert draft(only(daily(2, events))) == "- Use pnpm."


@pytest.mark.parametrize(
    "remarks",
    [
        ["the price list loses rows", "the price list has no currency", "sort the price list"],
        [
            "don't tag on main, tag on the release branch",
            "don't tag on the release branch, tag on main",
        ],
    ],
)
def test_a_shared_topic_and_opposites_are_no_standing_instruction(remarks):
    told = daily(len(remarks), lambda n: (edits("a"), says(remarks[n]), replies("You're right.")))
    assert not [each for each in report_on(told).findings if each.recurring]


def test_an_instruction_that_was_given_once_is_isolated():
    complaint = "We already have requireRole in src/middleware/auth.ts, use that instead."
    told = session(edits("dashboard.ts"), Interrupt(), says(complaint), day=5)
    finding = only([*daily(3, lambda n: (says(TASKS[n]), edits(f"{n}.ts"))), told])
    assert (finding.recurring, finding.fix, finding.risk.level) == (False, None, "LOW")


@pytest.mark.parametrize(
    "typed",
    [
        "yes",
        "try again",
        "continue",
        "ja",
        "no problem, thanks",
        "Does it always reload?",
        "git status",
    ],
)
def test_assent_and_keywords_are_nothing(typed):
    def events(n):
        return (
            says(TASKS[n]),
            edits("a.py"),
            says(typed),
            runs("git status"),
            edits(f"{'abcde'[n]}.py"),
        )

    assert not report_on(daily(5, events)).findings


def test_what_an_automation_typed_is_no_habit():
    assert not report_on(daily(5, lambda n: (says("commit"), *commits()), automated=True)).findings


def test_a_repeated_request_and_the_missing_skill_for_it_are_one_finding():
    def events(n):
        error = "Unknown skill: commit"
        call = ToolCall(name="Skill", kind="skill", target="commit", outcome="failed", output=error)
        return says(TASKS[n]), edits("a.py"), says("commit this"), *([call] * (n < 2)), *commits()

    report = report_on(daily(5, events))
    (finding,) = report.findings
    assert (len(finding.sessions), finding.fix.artifact) == (5, "skill")
    assert finding.fix.changes[0].path == f"{PROJECT}/.claude/skills/commit/SKILL.md"
    assert report.primitives.missing == {"commit": 2}


def test_an_installed_skill_is_pointed_to_rather_than_drafted_again():
    skill = Installed("skill", "commit", f"{PROJECT}/.claude/skills/commit/SKILL.md", "Commits.")
    report = report_on(
        daily(3, lambda n: (says("commit"), *commits())), workspace(installed=(skill,))
    )
    (finding,) = report.findings
    assert (finding.kind, finding.fix.artifact) == ("primitive", "docs")
    assert report.primitives.unused == ("commit",)


def test_a_routine_git_request_needs_no_skill():
    report = report_on(daily(5, lambda n: (says(TASKS[n]), edits("a"), says("commit"), *commits())))
    assert not report.findings and "unaided" in report.dropped[0].reason


def _asked(request, *steps):
    return daily(3, lambda n: (says(request), *(runs(step.format(n=n)) for step in steps)))


def test_steps_that_never_vary_become_a_command_and_others_get_no_draft():
    finding = only(_asked("refresh staging", "docker compose pull", "./deploy.sh staging"))
    assert (finding.kind, finding.fix.artifact) == ("workflow", "command")
    assert "1. Run `docker compose pull`.\n2. Run `./deploy.sh staging`." in draft(finding)
    assert not drafts(_asked("refresh staging", "docker pull shop:{n}", "./deploy.sh staging"))


def test_a_chain_of_commands_that_nobody_asked_for_is_nothing():
    sessions = daily(3, lambda n: (says(TASKS[n]), runs("docker build ."), runs("docker push a")))
    assert not report_on(sessions).findings


def test_what_is_asked_for_after_each_change_becomes_part_of_it():
    wordings = ["commit and update the changelog", "nice, update changelog", "Update the changelog"]

    def events(n):
        return says(TASKS[n]), edits(f"{n}.py"), says(wordings[n]), edits(f"{PROJECT}/CHANGELOG.md")

    assert "update `CHANGELOG.md` without being asked" in draft(only(daily(3, events)))


def test_a_change_to_code_that_is_asked_for_afterwards_is_only_offered():
    def events(n):
        return says(TASKS[n]), edits(f"{n}.py"), says("raise version"), edits(f"{PROJECT}/app.toml")

    assert "offer to raise version in `app.toml`" in draft(only(daily(3, events)))


@pytest.mark.parametrize(
    ("typed", "is_request"),
    [
        ("review the diff for injection flaws", True),
        ("can you summarise the open migrations?", True),
        ("检查所有接口的权限设置", True),
        ("where is the retry limit kept?", False),
        ("retry limit is too low", False),
        ("为什么队列总是空的", False),
        ("このキューは空ですか", False),
        ("¿dónde está la cola de pagos", False),
    ],
)
def test_a_request_that_reading_answers_counts_and_a_question_or_topic_does_not(typed, is_request):
    report = report_on(daily(3, lambda n: (says(typed), reads(f"{PROJECT}/{n}.py"))))
    assert [(each.kind, each.fix) for each in report.findings] == [("workflow", None)] * is_request


def test_only_a_lock_file_settles_a_choice_of_package_manager():
    sessions = daily(5, lambda n: (runs("pnpm add zod" if n < 2 else "npm install zod"),))
    finding = only(sessions, workspace({"pnpm-lock.yaml": ""}))
    assert (finding.kind, len(finding.sessions)) == ("decision", 3)
    assert "use `pnpm`, not `npm`" in draft(finding)
    assert only(sessions).fix is None


def test_two_package_managers_in_two_folders_do_not_conflict():
    commands = "bun install", "cd web && pnpm install"
    assert not report_on(daily(4, lambda n: (runs(commands[n % 2]),))).findings


def _reminded(count, outcome="ok", others=0):
    def events(n):
        check = runs("go test ./...", outcome=outcome)
        return edits("a.go"), says("did you run the tests?"), check, runs("go test ./...")

    unasked = daily(others, lambda n: (edits("a.go"), runs("go test ./...")), start=count)
    return daily(count, events) + unasked


def test_a_check_that_mostly_needs_a_reminder_becomes_a_hook_and_otherwise_a_note():
    finding = only(_reminded(4))
    assert (finding.kind, finding.fix.artifact) == ("invariant", "hook")
    assert only(_reminded(3)).fix.artifact == only(_reminded(4, others=5)).fix.artifact == "docs"


def test_two_reminders_count_only_if_the_check_then_failed():
    assert not report_on(_reminded(2)).findings
    assert "Run `go test ./...` before" in draft(only(_reminded(2, "failed")))


def test_a_failing_hook_is_reported():
    def events(n):
        return (Primitive(kind="hook", name="./notify.sh", error="jq: command not found"),)

    finding = only(daily(2, events))
    assert (finding.kind, finding.fix.artifact) == ("primitive", "code")


def test_a_search_is_noted_only_where_the_file_is_plainly_what_was_sought():
    def sessions(path):
        return daily(3, lambda n: (runs("rg RateLimiter"), reads(f"{PROJECT}/{path}")))

    assert "`internal/http/limit.go`" in draft(only(sessions("internal/http/limit.go")))
    assert not report_on(sessions("plans/sprint.md")).findings


def test_a_document_that_the_user_has_to_point_to_is_named_in_the_instructions():
    remarks = ["Money is in cents, see STYLE.md", "Open STYLE.md first"]
    sessions = daily(2, lambda n: (edits("a"), says(remarks[n]), reads(f"{PROJECT}/docs/STYLE.md")))
    finding = only(sessions)
    assert (finding.kind, "Read `docs/STYLE.md`" in draft(finding)) == ("knowledge", True)


def test_a_source_without_results_is_named_as_a_blind_spot():
    report = report_on([session(runs("make", outcome="unknown"), agent="cursor")])
    assert "record no tool results" in report.blind_spots[0]


def test_no_as_the_answer_to_a_question_is_no_correction():
    asked = "Should I update the docs as well?"
    sessions = daily(4, lambda n: (edits("a"), replies(asked), says("No, don't touch the docs")))
    assert not report_on(sessions).findings


def test_the_clauses_of_one_pasted_message_are_one_lead():
    def events(n):
        return says(f"{TASKS[n]}, use quick helpers, split chores evenly"), edits(f"{n}.py")

    assert len(report_on(daily(3, events)).leads) == 1


def _sought(between=0):
    looks = (runs("ls") for _ in range(between))
    return runs("rg RateLimiter"), *looks, reads(f"{PROJECT}/internal/http/limit.go")


@pytest.mark.parametrize(("others", "findings"), [(9, 1), (10, 0)])
def test_a_search_counts_from_a_quarter_of_all_sessions(others, findings):
    sessions = daily(others, lambda n: (runs("ls"),)) + daily(3, lambda n: _sought(), others)
    assert len(report_on(sessions).findings) == findings


@pytest.mark.parametrize(("between", "findings"), [(3, 1), (4, 0)])
def test_a_file_is_what_was_sought_only_within_four_calls(between, findings):
    assert len(report_on(daily(3, lambda n: _sought(between))).findings) == findings


@pytest.mark.parametrize(("pulled", "is_step"), [(7, True), (6, False)])
def test_a_step_belongs_to_a_request_from_seven_times_in_ten(pulled, is_step):
    def events(n):
        pulls = [runs("docker compose pull")] * (n < pulled)
        return says("refresh staging"), *pulls, runs("./pack.sh"), runs("./deploy.sh staging")

    assert ("docker compose pull" in draft(only(daily(10, events)))) == is_step


@pytest.mark.parametrize(("before", "is_step"), [(38, True), (39, False)])
def test_forty_calls_are_the_answer_to_a_request(before, is_step):
    sessions = _asked("refresh staging", *["ls"] * before, "./pack.sh", "./deploy.sh staging")
    assert any("./deploy.sh" in each for each in drafts(sessions)) == is_step


def _seen(sort, *events):
    return len(record_of([session(*events)]).of_sort(sort))


@pytest.mark.parametrize(("length", "count"), [(200, 1), (201, 0)])
def test_a_long_message_is_no_reminder(length, count):
    said = says("did you run the tests? Hm".ljust(length, "m"))
    assert _seen("skipped", edits("a.go"), said, runs("go test ./...")) == count


@pytest.mark.parametrize(("length", "count"), [(400, 1), (401, 0)])
def test_a_long_message_is_no_correction(length, count):
    assert _seen("correction", says("Never mock the database. Hm".ljust(length, "m"))) == count


GOODS = "tea rice salt milk corn soap wine beef fish jam oil ham rum figs"


@pytest.mark.parametrize(
    ("sort", "verb", "words", "count"),
    [
        ("request", "restock", 8, 1),
        ("request", "restock", 9, 0),
        ("correction", "never restock", 14, 1),
        ("correction", "never restock", 15, 0),
    ],
)
def test_a_request_and_a_rule_have_few_words(sort, verb, words, count):
    assert _seen(sort, says(" ".join([verb, *GOODS.split()[: words - 1]])), runs("make")) == count


@pytest.mark.parametrize(("repeats", "groups"), [(59, 1), (60, 2)])
def test_words_that_over_sixty_texts_hold_lead_to_no_rewording(repeats, groups):
    said = ["never restock tea"] * repeats + ["never restock tea salt"]
    assert len(record_of([session(*map(says, said))]).worded_groups("correction")) == groups
