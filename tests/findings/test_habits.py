"""The detectors of corrections, workflows, decisions, invariants, primitives and knowledge."""

import pytest

from tests.builders import PROJECT, edits, fails, reads, replies, runs, says, session
from tests.findings.cases import daily, draft, only, report_on, workspace
from unreflected_daemon.agents.workspace import Installed, Workspace
from unreflected_daemon.findings.analysis import analyse
from unreflected_daemon.findings.candidate import Corpus
from unreflected_daemon.findings.matcher import has_hit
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
    assert any(words in draft(finding) for words in wordings)
    assert all(has_hit(finding.matcher, each) for each in sessions)


def test_a_refusal_a_correction_and_two_package_managers_are_one_finding():
    def events(n):
        if n == 2:
            return (runs("npm install zod"),)
        refused = runs("npm install zod", "The user doesn't want to proceed", "rejected")
        return says(TASKS[n]), refused, says("use pnpm", "rejection"), runs("pnpm add zod")

    finding = only(daily(3, events))
    assert "Use `pnpm`, not `npm`" in draft(finding)
    assert finding.stronger.artifact == "hook"
    assert "Merged" in finding.adjustment


def test_a_duplicated_helper_that_was_corrected_once_is_isolated():
    complaint = "We already have requireRole in src/middleware/auth.ts, use that instead."
    sessions = daily(3, lambda n: (says(TASKS[n]), edits(f"{n}.ts")))
    wrote = edits(f"{PROJECT}/dashboard_handler.ts", new="function checkAdmin()")
    sessions.append(session(says("just add a quick admin check"), wrote, says(complaint), day=5))
    finding = only(sessions)
    assert (finding.recurring, finding.fix, finding.risk.level) == (False, None, "LOW")
    assert "dashboard_handler.ts" in finding.what_happened
    assert "requireRole" in finding.no_fix_reason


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
    assert not has_hit(
        finding.matcher, session(says("commit"), Primitive(kind="skill", name="commit"))
    )


def test_an_installed_skill_is_pointed_to_rather_than_drafted_again():
    skill = Installed("skill", "commit", f"{PROJECT}/.claude/skills/commit/SKILL.md", "Commits.")
    report = report_on(
        daily(3, lambda n: (says("commit"), *commits())), workspace(installed=(skill,))
    )
    (finding,) = report.findings
    assert (finding.kind, finding.fix.artifact) == ("primitive", "docs")
    assert report.primitives.unused == ("commit",)


def test_a_run_of_commands_becomes_a_command():
    def events(n):
        steps = (
            f"docker build -t shop:{n} .",
            f"docker push shop:{n}",
            "kubectl rollout restart deploy/a",
        )
        return says(TASKS[n]), *map(runs, steps)

    finding = only(daily(3, events))
    assert (finding.kind, finding.fix.artifact) == ("workflow", "command")
    assert draft(finding).index("docker build") < draft(finding).index("kubectl rollout restart")


def test_the_lock_file_settles_a_choice_of_package_manager():
    sessions = daily(4, lambda n: (runs("pnpm add zod" if n == 0 else "npm install zod"),))
    finding = only(sessions, workspace({"pnpm-lock.yaml": ""}))
    assert finding.kind == "decision"
    assert "use `pnpm`, not `npm`" in draft(finding)


def test_two_test_commands_conflict_but_two_folders_or_languages_do_not():
    def sessions(*commands):
        return daily(4, lambda n: (runs(commands[n % 2]),))

    assert only(sessions("go test ./...", "make test")).kind == "decision"
    assert not report_on(sessions("bun install", "cd web && pnpm install")).findings
    assert not report_on(sessions("cargo test", "npm test")).findings


@pytest.mark.parametrize(
    "reminder", ["did you run the tests?", "hast du die Prüfungen laufen lassen?"]
)
def test_a_check_that_needs_a_reminder_becomes_a_hook(reminder):
    sessions = daily(
        3, lambda n: (says(TASKS[n]), edits("a.go"), says(reminder), runs("go test ./..."))
    )
    finding = only(sessions)
    assert (finding.kind, finding.fix.artifact) == ("invariant", "hook")
    assert "'go test ./...'" in draft(finding)


def test_a_hook_is_out_of_proportion_for_two_sessions_in_twelve():
    def events(n):
        return edits("a.rs"), *((says("cargo clippy", "shell"),) if n in (5, 11) else ())

    finding = only(daily(12, events))
    assert (finding.fix.artifact, finding.stronger.artifact) == ("docs", "hook")
    assert "A note, not a hook" in finding.adjustment


def test_a_failing_hook_is_reported():
    def events(n):
        return (Primitive(kind="hook", name="./notify.sh", error="jq: command not found"),)

    finding = only(daily(2, events))
    assert (finding.kind, finding.fix.artifact) == ("primitive", "code")


def test_a_place_that_is_searched_for_again_and_again_is_noted():
    def events(n):
        return runs("rg RateLimiter"), reads(f"{PROJECT}/internal/http/limit.go")

    assert "`internal/http/limit.go`" in draft(only(daily(3, events)))


def test_a_fact_that_is_found_out_again_and_again_is_noted():
    said = "I see, this project uses goose for its migrations."
    sessions = daily(2, lambda n: (replies(said),))
    finding = only(sessions)
    assert (finding.kind, said in draft(finding)) == ("knowledge", True)
    assert has_hit(finding.matcher, sessions[0])


def test_a_document_that_is_read_too_late_joins_the_error_that_it_explains():
    def events(n):
        error = "KeyError: 'SHOP_ENV'"
        return fails("pytest", error), reads(f"{PROJECT}/README.md"), runs("SHOP_ENV=test pytest")

    finding = only(daily(3, events), workspace({"README.md": "Run `SHOP_ENV=test pytest`."}))
    assert "only after the failure" in finding.root_cause
    assert "`README.md` (line 1) does say" in finding.root_cause


def test_a_problem_of_several_projects_gets_one_fix_at_user_level():
    def corpus(root, day):
        events = fails("python a.py", "zsh: command not found: python"), runs("python3 a.py")
        return Corpus(Workspace(root=root), [session(*events, project=root, day=day)])

    corpora = [corpus("/home/dev/a", 0), corpus("/home/dev/b", 1)]
    user = Workspace(root="/home/dev/.claude", agent_home="/home/dev/.claude", user_level=True)
    ids = {each.sessions[0].id for each in corpora}
    (finding,) = analyse(corpora, report_on([]).scope, ids, project=None, user=user).findings
    assert (finding.recurring, finding.fix.user_level) == (True, True)
    assert finding.fix.changes[0].path == "/home/dev/.claude/CLAUDE.md"
    assert finding.projects == ("/home/dev/a", "/home/dev/b")


def test_a_source_without_results_is_named_as_a_blind_spot():
    report = report_on([session(runs("make", outcome="unknown"), agent="cursor")])
    assert "record no tool results" in report.blind_spots[0]


@pytest.mark.parametrize(
    ("wordings", "concession"),
    [
        (
            ["Bitte kein print, nimm den Logger", "print raus, Logger rein, hab ich gesagt"],
            "Stimmt.",
        ),
        (["Не используй unwrap, возвращай Result", "убери unwrap, у нас так нельзя"], "Вы правы."),
    ],
)
def test_corrections_in_other_words_group_by_what_is_rare_in_them(wordings, concession):
    sessions = daily(
        2, lambda n: (says(TASKS[n]), edits("a"), says(wordings[n]), replies(concession))
    )
    assert len(only(sessions).sessions) == 2


def test_a_skill_whose_commands_are_run_one_by_one_is_not_drafted_again():
    steps = ["npm version minor", "git tag v1", "gh release create v1"]
    body = "".join(f"- `{step}`\n" for step in steps)
    skill = Installed("skill", "release", f"{PROJECT}/.claude/skills/release/SKILL.md", body=body)
    sessions = daily(3, lambda n: (says(TASKS[n]), *map(runs, steps)))
    finding = only(sessions, workspace(installed=(skill,)))
    assert (finding.kind, len(finding.sessions)) == ("primitive", 3)


def test_no_as_the_answer_to_a_question_is_no_correction():
    asked = "Should I update the docs as well?"
    sessions = daily(4, lambda n: (edits("a"), replies(asked), says("No, leave the docs")))
    assert not any(each.kind == "correction" for each in report_on(sessions).findings)


def test_reverts_of_one_file_group_whatever_the_words():
    def events(n):
        undo = says("git checkout -- jest.config.js", "shell")
        return edits(f"{PROJECT}/jest.config.js"), undo, says(["90 stays", "cover the branch"][n])

    assert "`jest.config.js`" in draft(only(daily(2, events)))


def test_tasks_of_one_form_and_a_deployment_are_not_reminders_or_routines():
    def events(n):
        task = f"Archive stale {['lab', 'room', 'bill'][n]} rows after a year"
        return says(task), edits("a"), says(TASKS[n]), runs("docker build ."), runs("docker push a")

    assert [each.kind for each in report_on(daily(3, events)).findings] == ["workflow"]


def test_a_helper_written_without_the_usual_look_around_is_isolated():
    looked = reads(f"{PROJECT}/src/middleware/auth.ts")
    sessions = daily(3, lambda n: (says(TASKS[n]), looked, edits(f"{PROJECT}/src/{n}.ts")))
    wrote = edits(f"{PROJECT}/src/dashboard.ts", new="function checkAdmin(request) {")
    finding = only([*sessions, session(says("just add a quick admin check"), wrote, day=4)])
    assert (finding.recurring, finding.fix) == (False, None)
    assert "`checkAdmin` without looking in `src/middleware/`" in finding.title
