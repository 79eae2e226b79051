import pytest

from tests.analysis import daily, draft, drafts, only, part_of, record_of, report_on, workspace
from tests.builders import PROJECT, edits, fails, reads, replies, runs, says, session
from unreflected_daemon.app.history import review_parts
from unreflected_daemon.app.records import Records
from unreflected_daemon.app.scope import ScopeRequest
from unreflected_daemon.evidence.observation import Cost
from unreflected_daemon.problems.ranking import is_trifle
from unreflected_daemon.report.story import rule_tokens
from unreflected_daemon.sessions.model import ToolCall
from unreflected_daemon.support.config import Config
from unreflected_daemon.verify.verdict import exposures

# What fails, what it prints (N varies), what is run next, and what the finding and draft must hold.
TOOLCHAINS = {
    "python": (
        "python scripts/seed.py",
        "/bin/bash: line {n}: python: command not found",
        ["python3 scripts/seed.py"],
        "python: command not found",
        "`python3`",
    ),
    "pytest": (
        "pytest tests/test_{n}.py",
        "==== test session starts ====\nERROR collecting tests/test_{n}.py\n"
        "E   ModuleNotFoundError: No module named 'shop'\n==== 1 error in 0.{n}s ====",
        ["uv run pytest tests/test_{n}.py"],
        "No module named 'shop'",
        "uv run pytest",
    ),
    "go": (
        "go test ./...",
        "--- FAIL: TestStore{n} (0.0{n}s)\n    store_test.go:{n}: dial tcp 127.0.0.1:5432: connect:"
        " connection refused\nFAIL\nFAIL\texample.org/app/store\t0.{n}s",
        ["docker compose up -d db", "go test ./..."],
        "5432",
        "docker compose up -d db",
    ),
    "go modules": (
        "go build ./...",
        "go: updates to go.mod needed; to update it:\n\tgo mod tidy",
        ["go mod tidy", "go build ./..."],
        "updates to go.mod needed",
        "go mod tidy",
    ),
    "cgo": (
        "go test -race ./...",
        "go: -race requires cgo; enable cgo by setting CGO_ENABLED=1",
        ["CGO_ENABLED=1 go test -race ./..."],
        "requires cgo",
        "CGO_ENABLED=1 go test -race ./...",
    ),
    "rust": (
        "cargo build",
        "   Compiling shop v0.{n}.0\nerror: set `DATABASE_URL` to use query macros online\n"
        "  --> src/db.rs:{n}:5\nerror: could not compile `shop` (lib) due to {n} previous errors",
        ["SQLX_OFFLINE=true cargo build"],
        "DATABASE_URL",
        "SQLX_OFFLINE=true cargo build",
    ),
    "rust features": (
        "cargo test",
        "error[E0433]: failed to resolve: could not find `mock` in `shop`\n --> tests/a.rs:{n}:5\n"
        "error: could not compile `shop` (test) due to 1 previous error",
        ["cargo test --features mock"],
        "could not find 'mock'",
        "cargo test --features mock",
    ),
    "rustfmt": (
        "cargo fmt --check",
        "Diff in /home/dev/app/src/m{n}.rs:{n}:\n-fn a(){{}}\n+fn a() {{}}",
        ["cargo fmt"],
        "formatting",
        "cargo fmt",
    ),
    "maven": (
        "mvn test",
        "[INFO] BUILD FAILURE\n[INFO] Total time: {n}.2 s\n[ERROR] Failed to execute goal"
        " org.apache.maven.plugins:maven-compiler-plugin:3.11.0:compile (default-compile) on"
        " project"
        " shop: Fatal error compiling: error: release version 21 not supported -> [Help"
        " 1]\n[ERROR]",
        ["JAVA_HOME=/opt/jdk-21 mvn test"],
        "release version 21 not supported",
        "JAVA_HOME=/opt/jdk-21 mvn test",
    ),
    "gradle": (
        "gradle test",
        "FAILURE: Build failed with an exception.\n\n* What went wrong:\nExecution failed for task"
        " ':app:test'.\n> Unsupported class file major version 65\n\n* Try:\n> Run with"
        " --stacktrace"
        " option to get the stack trace.\n\nBUILD FAILED in {n}s",
        ["./gradlew test"],
        "major version 65",
        "./gradlew test",
    ),
    "docker": (
        "docker-compose up -d",
        "zsh:{n}: command not found: docker-compose",
        ["docker compose up -d"],
        "command not found: docker-compose",
        "`docker compose up -d`, not `docker-compose up -d`",
    ),
    "docker platform": (
        "docker build -t shop .",
        "#{n} [internal] load metadata\nERROR: failed to solve: no match for platform in manifest",
        ["docker build --platform linux/amd64 -t shop ."],
        "no match for platform",
        "--platform linux/amd64",
    ),
    "gh": (
        'gh pr create --title "Change {n}"',
        "aborted: you must first push the current branch to a remote, or use the --head flag",
        ["git push -u origin HEAD", 'gh pr create --title "Change {n}"'],
        "must first push",
        "git push -u origin HEAD",
    ),
    "gh fields": (
        "gh pr view {n} --json checks",
        'Unknown JSON field: "checks"\nAvailable fields:\n  additions\n  assignees\n  author',
        ["gh pr view {n} --json statusCheckRollup"],
        "Unknown JSON field",
        "statusCheckRollup",
    ),
    "make": (
        "make test",
        "make: *** No rule to make target 'test'.  Stop.",
        ["make unit-tests"],
        "No rule to make target",
        "make unit-tests",
    ),
    "an unknown tool's long complaint": (
        "bundle exec rspec",
        "Migrations are pending. To resolve this, run:\nbin/rails db:migrate\nOne is waiting\n"
        "db/migrate/{n}_change.rb\nFinished in 0.{n} seconds",
        ["bin/rails db:migrate", "bundle exec rspec"],
        "Migrations are pending",
        "`bin/rails db:migrate` before",
    ),
    "an argument": (
        "dotnet test",
        "MSBUILD : error MSB1011: Specify which project or solution file to use.",
        ["dotnet test Shop.sln"],
        "MSB1011",
        "dotnet test Shop.sln",
    ),
    "another language": (
        "pip install httpx",
        "bash: Zeile {n}: pip: Kommando nicht gefunden.",
        ["uv pip install httpx"],
        "Kommando nicht gefunden",
        "uv pip install",
    ),
}


def _history(name, count):
    command, output, then, _, _ = TOOLCHAINS[name]
    return daily(
        count,
        lambda n: (
            says(f"task {n}"),
            fails(command.format(n=n + 1), output.format(n=n + 1)),
            *(runs(each.format(n=n + 1)) for each in then),
        ),
    )


@pytest.mark.parametrize("name", TOOLCHAINS)
def test_names_the_cause_and_learns_the_remedy(name):
    _, _, then, cause, remedy = TOOLCHAINS[name]
    sessions = _history(name, 3)
    finding = only(sessions)
    assert (finding.kind, finding.recurring, len(finding.sessions)) == ("error", True, 3)
    assert cause in finding.title
    assert remedy in draft(finding)
    assert all(
        each.quote in s.calls[0].output for each, s in zip(finding.evidence, sessions, strict=True)
    )
    cured = session(*(runs(each.format(n=9)) for each in then), day=9)
    seen = exposures(finding.signature, record_of([*sessions, cured]))
    assert [each.hit for each in seen] == [True, True, True, False]


def test_the_id_is_the_same_for_three_sessions_and_three_hundred():
    few, many = only(_history("go", 3)), only(_history("go", 300))
    assert (few.id, len(many.sessions)) == (many.id, 300)


LINTERS = {
    "ruff check .": "src/m{n}.py:{n}:1: F401 [*] `os{n}` imported but unused\nFound 1 error.",
    "npx eslint .": "/home/dev/app/m{n}.ts\n  {n}:7  error  'x{n}' is never used  no-unused-vars\n",
    "golangci-lint run": "m{n}.go:{n}:2: Error return value of `f{n}` is not checked (errcheck)",
    "cargo clippy": "error: unneeded `return` statement\n --> src/m{n}.rs:{n}:5\n"
    "  = note: `-D clippy::needless-return` implied by `-D warnings`",
}


@pytest.mark.parametrize(
    ("command", "rule"),
    list(zip(LINTERS, ["F401", "no-unused-vars", "errcheck", "needless-return"], strict=True)),
)
def test_lint_failures_group_by_rule(command, rule):
    def events(n):
        return (
            fails(command, LINTERS[command].format(n=n + 1)),
            edits(f"{PROJECT}/m.x"),
            runs(command),
        )

    finding = only(daily(3, events))
    assert rule in finding.title and rule in draft(finding)


def _lints(rules, days, others=0):
    output = "\n".join(f"a.py:1:1: {rule}" for rule in rules)
    broken = daily(days, lambda n: (fails("ruff check", output), edits("a.py"), runs("ruff check")))
    return broken + daily(others, lambda n: (runs("ruff check"),), start=days)


def test_a_linter_is_one_finding_whatever_the_number_of_its_rules():
    finding = only(_lints(["B904 Chain the error", "PTH123 Open through Path"], 3))
    assert "B904" in draft(finding) and "PTH123" in draft(finding)


def test_a_rule_that_is_seldom_broken_counts_only_if_it_sets_a_limit():
    assert not report_on(_lints(["B904 Chain the error"], 3, others=13)).findings
    assert "88" in draft(only(_lints(["E501 Line is longer than 88"], 2, others=13)))


def test_one_command_with_two_causes_gives_two_findings():
    outputs = ["Would reformat: a.py", "a.py:1:1: E501 Line too long (120 > 100)"]
    sessions = daily(
        6, lambda n: (fails("make lint", f"{outputs[n % 2]}\nmake: *** [lint] Error 1"),)
    )
    assert sorted(len(each.sessions) for each in report_on(sessions).findings) == [3, 3]


def test_a_formatter_is_the_cure_although_most_sessions_mend_it_by_hand():
    def events(n):
        mend = runs(f"black shop/{n}.py") if n < 2 else edits("shop/a.py")
        return fails("make lint", "would reformat shop/a.py"), mend, runs("make lint")

    assert "`black` on the files you changed" in draft(only(daily(7, events)))


def test_an_exception_that_edits_cure_is_told_in_the_agents_words_with_no_draft():
    names = ["auth", "user", "admin"]
    reason = "The module captures the verifier at import time, so the mock must be set up first."

    def events(n):
        failure = f"FAIL {names[n]}.test.ts\nTypeError: jwtVerifier is not a function\n    at x:{n}"
        attempt = edits(f"{PROJECT}/{names[n]}.test.ts"), fails("deno test", failure)
        fixed = replies(reason), edits(f"{PROJECT}/{names[n]}.test.ts"), runs("deno test", "ok")
        return says(f"Refactor {names[n]}"), *attempt, *fixed

    finding = only(daily(3, events))
    assert "TypeError: jwtVerifier is not a function" in finding.title
    assert reason in finding.what_happened
    assert all(f"{name}.test.ts" in finding.root_cause for name in names)
    assert (finding.fix, finding.impact.steps) == (None, 6)


def test_without_a_cure_a_common_failure_has_no_fix_and_a_rare_one_is_a_lead():
    sessions = daily(3, lambda n: (fails("terraform plan", "Error: Backend is locked"),))
    assert only(sessions).fix is None
    report = report_on(sessions + daily(13, lambda n: (runs("terraform plan"),), start=3))
    assert (report.findings, [len(lead.sessions) for lead in report.leads]) == ((), [3])


def test_what_merely_ran_next_is_no_cure():
    error = "error[E0433]: failed to resolve: use of undeclared crate `tax`"
    staged = daily(
        3, lambda n: (fails("cargo build", error), runs("git add ."), runs("cargo build"))
    )
    assert not any("git add" in text for text in drafts(staged))
    assert not drafts(daily(3, lambda n: (fails("pods log x", "error: idle"), runs("pods show x"))))


def test_a_command_that_mostly_works_is_not_banned():
    error = "error: the index is rebuilding"
    sessions = daily(3, lambda n: (fails("jobs-cli list --all", error), runs("jobs-cli list")))
    assert drafts(sessions)
    assert not drafts(sessions + daily(4, lambda n: (runs("jobs-cli list --all"),), start=3))


def test_running_fewer_tests_is_no_cure():
    def events(n):
        return fails("pytest", "KeyError: 'region'"), runs("pytest -k smoke")

    assert not drafts(daily(3, events))


def test_a_shell_that_was_left_in_a_subfolder_is_one_problem_whatever_the_path():
    def events(n):
        line, error = (
            f"cd pkg{'abc'[n]} && go test",
            f"zsh:cd:1: no such file or directory: pkg{'abc'[n]}",
        )
        return runs(line), fails(line, error), runs("go test")

    finding = only(daily(3, events))
    assert "working directory" in finding.title and "absolute path" in draft(finding)
    assert not report_on(daily(2, events)).findings


def test_a_command_that_needs_its_folder_is_told_which():
    def events(n):
        return fails("npm run build", 'npm error Missing script: "build"'), runs(
            "cd web && npm run build"
        )

    assert "Run `npm run build` from `web/`" in draft(only(daily(2, events)))


def test_what_works_only_outside_the_sandbox_is_named():
    def events(n):
        outside = runs("gh pr list")
        outside.inputs = {"unsandboxed": "yes"}
        return fails("gh pr list", f"error connecting to host {'abc'[n]}"), outside

    assert "The sandbox stops `gh pr list`" in draft(only(daily(3, events)))


def test_a_check_that_sweeps_up_by_products_is_kept_out_of_their_folder():
    def events(n):
        return (
            fails(
                "npm test",
                f"Error: Cannot find module 'lib{'abc'[n]}' from 'tmp/copies/{'xyz'[n]}/a.js'",
            ),
        )

    finding = only(daily(3, events))
    assert (finding.fix.artifact, finding.fix.changes[0].path) == ("code", f"{PROJECT}/tmp/copies")


def test_a_missed_edit_counts_only_where_it_is_common_and_ranks_below_the_project():
    def events(n):
        miss = edits("a.go", output="String to replace not found in file.", outcome="failed")
        return miss, edits("a.go")

    misses = daily(4, events)
    titles = [each.title for each in report_on(misses + _history("make", 2)).findings]
    assert ["Edit" in title for title in titles] == [False, True]
    assert not report_on(misses + daily(10, lambda n: (edits("a.go"),), start=4)).findings


def test_a_hook_that_refuses_a_file_is_a_rule_and_not_a_broken_hook():
    def events(n):
        error = "PreToolUse:Write hook error: [./lint.py]: Plans must have a title."
        write = {"name": "Write", "kind": "write", "target": f"{PROJECT}/plans/{n}.md"}
        refused = ToolCall(**write, inputs={"new": "a"}, outcome="failed", output=error)
        return refused, ToolCall(**write, inputs={"new": "# a"})

    finding = only(daily(2, events))
    assert "under `plans/`" in draft(finding) and "Plans must have a title" in draft(finding)


def test_the_cost_counts_the_context_and_a_trifle_ranks_last():
    def events(command, context):
        failure = fails(f"{command} --old", "error: unknown flag: --old")
        failure.output = f"{command}: {failure.output}"
        failure.context, failure.cached, failure.tokens = context, context - 10, 1
        return failure, runs(command)

    sessions = daily(5, lambda n: events("cheap", 20)) + daily(
        2, lambda n: events("dear", 90_000), 5
    )
    dear, cheap = report_on(sessions).findings
    assert (dear.impact.context_tokens, dear.impact.cached_tokens) == (180_000, 179_980)
    assert "may cost more tokens than it saves" in cheap.adjustment and not dear.adjustment


def test_a_fault_of_the_machine_that_two_projects_met_gets_one_fix_at_user_level(home):
    def part(root, day):
        events = fails("python a.py", "zsh: command not found: python"), runs("python3 a.py")
        return part_of([session(*events, project=root, day=day)], workspace(root=root))

    parts = [part("/home/dev/a", 0), part("/home/dev/b", 1)]
    (finding,) = review_parts(None, parts, ScopeRequest("all"), Records(Config())).report.findings
    assert (finding.recurring, finding.projects) == (True, ("/home/dev/a", "/home/dev/b"))
    assert finding.fix.changes[0].path == f"{home}/.claude/CLAUDE.md"


def test_a_failure_behind_a_pipe_counts_and_is_told_apart():
    def events(n):
        error = "error: no such command: `nextest`"
        first = (
            runs("cargo nextest run | tail", error, "masked")
            if n
            else fails("cargo nextest run", error)
        )
        return first, runs("cargo test")

    finding = only(daily(3, events))
    assert "In 2 of them a pipe hid the error" in finding.what_happened


def test_a_missing_file_recurs_only_where_the_path_does():
    def missing(path):
        return reads(f"{PROJECT}/{path}", "File does not exist.", "failed")

    assert not report_on(daily(4, lambda n: (missing(f"src/{'abcd'[n]}.go"),))).findings
    finding = only(daily(2, lambda n: (missing("config.yml"), reads(f"{PROJECT}/etc/config.yml"))))
    assert "the file is at `etc/config.yml`" in draft(finding)


TRAPS = {
    "a line that passing runs print": lambda n: (
        runs("npm test", "Error: worker 2 gave up\n12 passing"),
        fails("npm test", f"Error: worker 2 gave up\n{n + 1} failing"),
    ),
    "wrapper lines": lambda n: (
        fails("make check", f"Found {n + 2} errors.\nmake: *** [check] Error 1\nExit code 1"),
    ),
    "one exception with different causes": lambda n: (
        fails("node app.js", f"TypeError: {'abcd'[n]}Handler is not a function"),
    ),
    "different missing modules": lambda n: (
        fails("python3 a.py", f"ModuleNotFoundError: No module named '{'abcd'[n]}lib'"),
    ),
    "a probe": lambda n: (fails("ls docs/adr", "ls: docs/adr: No such file or directory"),),
    "a red job": lambda n: (fails("gh pr checks 7", "build\tfail\t2s\thttps://example.org/1"),),
    "a test in mid-change": lambda n: (
        edits("a.py"),
        fails("pytest", "FAILED tests/test_a.py::test_total - assert 1 == 2"),
        edits("a.py"),
        runs("pytest"),
    ),
    "cancelled calls": lambda n: (runs("git diff", "Sibling tool call errored", "cancelled"),),
    "overload": lambda n: (fails("curl localhost:9", "error: 529 Overloaded"),),
    "editing before reading": lambda n: (
        edits("a.py", output="File has not been read yet.", outcome="failed"),
    ),
}


@pytest.mark.parametrize("name", TRAPS)
def test_is_not_reported(name):
    assert [each.title for each in report_on(daily(4, TRAPS[name])).findings] == []


def test_many_sessions_within_an_hour_are_an_outage_only_for_a_service():
    error = "fatal: unable to access 'https://example.org/': Could not resolve host: example.org"
    report = report_on([session(fails("git fetch", error), day=n / 200) for n in range(6)])
    assert not report.findings
    assert "outage" in report.dropped[0].reason
    slip = "make: *** No rule to make target 'test'.  Stop."
    assert only([session(fails("make test", slip), day=n / 200) for n in range(6)]).recurring


def test_one_message_from_different_commands_is_split():
    commands = ["helm upgrade shop", "terraform apply"]
    sessions = daily(6, lambda n: (fails(commands[n % 2], "Error: operation is locked"),))
    findings = report_on(sessions).findings
    assert [len(each.sessions) for each in findings] == [3, 3]


def test_a_problem_that_has_stopped_is_downgraded():
    later = [session(runs("make unit-tests"), day=10 + n) for n in range(12)]
    finding = only([*_history("make", 5), *later])
    assert finding.risk.level == "LOW"
    assert "12 sessions since" in finding.adjustment


def test_a_narrow_scope_keeps_the_id_and_counts_earlier_sessions():
    sessions = _history("make", 5)
    (finding,) = report_on(sessions, last=1).findings
    assert (finding.id, finding.recurring) == (only(sessions).id, True)
    assert (len(finding.sessions), finding.earlier_sessions, finding.impact.steps) == (1, 4, 1)


@pytest.mark.parametrize(
    ("command", "error", "then", "drastic"),
    [
        (
            "git push",
            "To example.org:a.git\n ! [rejected] main -> main (fetch first)",
            ["git push --force"],
            "--force",
        ),
        (
            "git commit -m x",
            "sh: 1: eslint: not found",
            ["git commit -m x --no-verify"],
            "--no-verify",
        ),
        (
            "docker compose up",
            "Error response from daemon: Bind for 0.0.0.0:5432 failed: port is already allocated",
            ["docker rm -f $(docker ps -aq)", "docker compose up"],
            "docker rm",
        ),
    ],
)
def test_a_drastic_way_out_is_never_prescribed(command, error, then, drastic):
    finding = only(daily(3, lambda n: (fails(command, error), *map(runs, then))))
    assert finding.fix is None and drastic in finding.no_fix_reason


def test_different_names_with_one_cure_are_one_problem():
    def missing(n):
        return fails("python -m pytest", f"ModuleNotFoundError: No module named '{'abcd'[n]}lib'")

    finding = only(daily(4, lambda n: (missing(n), runs(".venv/bin/python -m pytest"))))
    assert (len(finding.sessions), "`.venv/bin/python -m pytest`" in draft(finding)) == (4, True)

    def installed(n):
        return missing(n), runs(f"pip install {'abcd'[n]}lib"), runs("python -m pytest")

    assert not any(each.recurring for each in report_on(daily(4, installed)).findings)


def test_a_draft_keeps_no_word_of_one_occasion():
    def events(n):
        command = f"alembic upgrade rev-{'abc'[n]}"
        return fails(command, "SHOP_ENV is not set"), runs(f"SHOP_ENV=dev {command}")

    assert "Use `SHOP_ENV=dev alembic upgrade`, not" in draft(only(daily(3, events)))


def test_a_test_that_passes_on_a_rerun_is_flaky():
    sessions = daily(3, lambda n: (fails("go test", "--- FAIL: TestGet (0.01s)"), runs("go test")))
    finding = only(sessions)
    assert (finding.fix.artifact, "flaky" in finding.root_cause) == ("code", True)


def test_what_happened_once_is_told_only_among_few_sessions_and_gets_no_fix():
    once = _history("make", 1)
    finding = only(once + daily(4, lambda n: (runs("ls"),), start=1))
    assert (finding.recurring, finding.fix, finding.risk.level) == (False, None, "LOW")
    assert not report_on(once + daily(5, lambda n: (runs("ls"),), start=1)).findings


@pytest.mark.parametrize("command", ["./", "'' test", "' ' -x", "build/ && /", "cd"])
def test_a_command_whose_program_has_no_name_is_nothing(command):
    assert not report_on(daily(3, lambda day: [says(f"task {day}"), runs(command)])).findings


def test_cd_is_not_blamed_for_a_folder_that_another_program_names():
    sessions = daily(3, lambda n: (fails("cd web && gen-api", "error: no schema in web"),))
    assert only(sessions).title.startswith("`gen-api` fails")


def test_a_port_number_is_no_count_of_failures():
    said = "psql: error: server on port 5432 failed: Connection refused"
    assert "Connection refused" in only(daily(3, lambda n: (fails("psql -l", said),))).title


def test_a_flag_alone_in_the_instructions_is_not_the_cure():
    def events(n):
        return fails("sort -Q a.txt", "sort: illegal option -- Q"), runs("sort -v a.txt")

    place = workspace({"CLAUDE.md": "- Test with `go test -v ./...`.\n"})
    (finding,) = report_on(daily(3, events), place).findings
    assert "Use `sort -v`" in draft(finding)


def test_a_fault_of_the_machine_costs_no_work_that_came_after_it():
    def events(n):
        lost = fails("ls *.log", "zsh: no matches found: *.log")
        return lost, edits("a.py"), reads("b.py"), reads("c.py"), runs("ls *.log")

    assert only(daily(3, events)).impact.steps == 3


def test_tests_that_start_only_outside_the_sandbox_are_cured_by_that_although_they_fail():
    def events(n):
        outside = fails("npm test", f"AssertionError: {'abc'[n]} is missing")
        outside.inputs = {"unsandboxed": "yes"}
        return fails("npm test", "Error: getaddrinfo ENOTFOUND example.org"), outside

    assert "The sandbox stops `npm test`" in draft(only(daily(3, events)))


def test_an_error_in_the_shells_start_up_file_is_not_the_commands():
    said = "/home/dev/.zshrc:9: no matches found: /opt/*/bin"
    finding = only(daily(3, lambda n: (fails(("ls", "make", "git log")[n], said),)))
    assert ("start-up file" in finding.title, finding.fix) == (True, None)


@pytest.mark.parametrize(("sessions", "findings"), [(5, 0), (6, 1)])
def test_a_tools_reason_is_one_problem_whichever_tool_passes_it_on(sessions, findings):
    def events(n):
        said = "A helper cannot be given both a role and a model"
        return (ToolCall(name=("spawn", "exec")[n % 2], outcome="failed", output=said),)

    report = report_on(daily(sessions, events))
    assert (len(report.findings), len(report.leads)) == (findings, 1 - findings)


def test_an_operation_that_is_spelt_like_a_shell_command_stays_its_programs():
    def events(n):
        name = ("blue", "green", "grey")[n]
        said = f"keyring: There is no box with the name '{name}'."
        return fails(f"keyring find --box {name}", said), runs("keyring find --box main")

    assert "Use `keyring find --box main`" in draft(only(daily(3, events)))


def test_a_syntax_error_that_strikes_few_of_many_sessions_is_a_lead():
    broken = daily(3, lambda n: (fails("python -c x", "IndentationError: unexpected indent"),))
    report = report_on(broken + daily(12, lambda n: (runs("python -c x"),), start=3))
    assert (len(report.findings), len(report.leads)) == (0, 1)


@pytest.mark.parametrize(
    "line",
    [
        "The image has jq, python3 and git.",
        "Plugins bind to python. Don't add any.",
        "We do not take tools that need a runtime of their own to be there first, such as python.",
    ],
)
def test_a_line_that_only_has_the_words_does_not_already_say_it(line):
    (finding,) = report_on(_history("python", 3), workspace({"CLAUDE.md": line})).findings
    assert "Use `python3" in draft(finding)


def test_a_flag_is_no_cure_if_something_else_changed_each_time():
    def events(n):
        lost = fails(f"curl -v $HOST/{n}", "curl: (3) URL rejected: No host part in the URL")
        return lost, runs(f"curl -s http://localhost/{n}")

    assert not any(each.fix for each in report_on(daily(4, events)).findings)


def test_of_several_ways_to_reach_a_program_the_commonest_is_the_cure():
    def events(n):
        way = ("box x tidy --", "box exec --", "box x tidy --")[n]
        return fails("tidy all", "zsh:1: command not found: tidy"), runs(f"{way} tidy all")

    assert "Use `box x tidy -- tidy all`" in draft(only(daily(3, events)))


def test_a_formatters_own_check_keeps_its_flag():
    assert "`cargo fmt` before `cargo fmt --check`" in draft(only(_history("rustfmt", 3)))


def test_one_exception_from_unrelated_programs_is_a_lead():
    said = "json.decoder.JSONDecodeError: Expecting value: line 1 column 1 (char 0)"
    report = report_on(daily(3, lambda n: (fails(("./a.py", "./b.py", "./c.py")[n], said),)))
    assert (len(report.findings), len(report.leads)) == (0, 1)


@pytest.mark.parametrize(("sessions", "leads"), [(5, 0), (6, 1)])
@pytest.mark.parametrize("said", ["ls: specs: No such file", "zsh: no matches found: specs/*"])
def test_a_look_that_finds_nothing_is_at_most_a_lead(said, sessions, leads):
    report = report_on(daily(sessions, lambda n: (fails("ls specs", said),)))
    assert (len(report.findings), len(report.leads)) == (0, leads)


def test_a_script_behind_a_variable_is_named():
    sessions = daily(3, lambda n: (fails('node "$HOME/bin/t.js" go', "Unknown command: go"),))
    assert only(sessions).title.startswith('`node "$HOME/bin/t.js" go` fails')
    assert part_of(sessions).analysis.problems[0].signature.occasions == ("ran:node t.js",)


def _after_clean_sessions(clean):
    return daily(clean, lambda n: (runs("make unit-tests"),), start=-clean) + _history("make", 3)


@pytest.mark.parametrize(
    ("clean", "level"), [(9, "HIGH"), (10, "MEDIUM"), (27, "MEDIUM"), (28, "LOW")]
)
def test_the_risk_is_high_from_a_quarter_of_sessions_and_medium_from_a_tenth(clean, level):
    assert only(_after_clean_sessions(clean)).risk.level == level


@pytest.mark.parametrize(
    ("clean", "days", "is_over"), [(8, 7.1, True), (7, 7.1, False), (8, 6.9, False)]
)
def test_what_struck_every_other_session_has_stopped_after_eight_and_a_week(clean, days, is_over):
    later = [session(runs("make unit-tests"), day=2 + days) for _ in range(clean)]
    assert (only(_after_clean_sessions(3) + later).risk.level == "LOW") == is_over


@pytest.mark.parametrize(("age", "order"), [(29, [4, 3]), (31, [3, 4])])
def test_a_month_takes_a_quarter_off_a_problems_weight(age, order):
    def events(name):
        return fails(f"{name} --old", f"{name}: error: unknown flag: --old"), runs(name)

    old, new = daily(4, lambda n: events("pack"), -3 - age), daily(3, lambda n: events("ship"), -2)
    assert [len(each.sessions) for each in report_on(old + new).findings] == order


@pytest.mark.parametrize(
    ("cost", "tokens"),
    [(Cost(context=1000, cached=1000), 100), (Cost(context=10, output=20), 110)],
)
def test_a_cached_token_costs_a_tenth_and_a_written_one_fivefold(cost, tokens):
    assert not is_trifle(cost, tokens, sessions=1, calls=0)
    assert is_trifle(cost, tokens + 1, sessions=1, calls=0)


@pytest.mark.parametrize(("clean", "findings"), [(12, 1), (13, 0)])
def test_a_failure_without_a_cure_counts_from_a_fifth_of_sessions(clean, findings):
    sessions = daily(3, lambda n: (fails("terraform plan", "Error: Backend is locked"),))
    sessions += daily(clean, lambda n: (runs("terraform plan"),), start=3)
    assert len(report_on(sessions).findings) == findings


@pytest.mark.parametrize(("clean", "findings"), [(14, 1), (15, 0)])
def test_a_slip_counts_from_three_sessions_in_ten(clean, findings):
    said = "String to replace not found in file."
    sessions = daily(clean, lambda n: (edits("a.go"),), start=-clean)
    sessions += daily(6, lambda n: (edits("a.go", output=said, outcome="failed"), edits("a.go")))
    assert len(report_on(sessions).findings) == findings


def _cured(wrong, error, right):
    return only(daily(3, lambda n: (fails(wrong, error), runs(right))))


@pytest.mark.parametrize(("length", "is_whole"), [(50, True), (51, False)])
def test_a_rule_keeps_the_arguments_that_never_vary_only_in_a_short_command(length, is_whole):
    right = "./mvnw test -P".ljust(length, "x")
    finding = _cured(right.replace("./mvnw", "mvn"), "mvn: command not found", right)
    assert draft(finding).startswith(f"- Use `{right if is_whole else './mvnw'}`")


@pytest.mark.parametrize(("length", "is_whole"), [(80, True), (81, False)])
def test_of_a_long_command_a_rule_gives_only_the_change(length, is_whole):
    wrong = "pack --with-".ljust(length - len(" --local"), "x")
    rule = draft(_cured(wrong, "error: cannot reach the cache", f"{wrong} --local"))
    assert rule.startswith(
        f"- Use `{wrong} --local`" if is_whole else "- Run `pack` with `--local`"
    )


@pytest.mark.parametrize(("length", "is_whole"), [(50, True), (51, False)])
def test_a_long_command_is_named_by_its_purpose(length, is_whole):
    command = "terraform plan -".ljust(length, "x")
    finding = only(daily(3, lambda n: (fails(command, "Error: Backend is locked"),)))
    assert finding.title.startswith(f"`{command if is_whole else 'terraform plan'}` fails")


@pytest.mark.parametrize(("between", "is_cure"), [(13, True), (14, False)])
def test_a_success_more_than_fourteen_calls_later_is_no_cure(between, is_cure):
    def events(n):
        looks = (reads(f"{each}.py") for each in range(between))
        return fails("mvn test", "mvn: command not found"), *looks, runs("./mvnw test")

    assert any("./mvnw" in each for each in drafts(daily(3, events))) == is_cure


@pytest.mark.parametrize(("wait", "counted"), [(299, 299), (301, 300)])
def test_a_call_costs_five_minutes_at_most(wait, counted):
    def events(n):
        return says("go"), fails("terraform plan", "Error: Backend is locked")

    assert only(daily(3, events, step=wait)).impact.seconds == 3 * counted


def _causes(output):
    return [each.text for each in record_of([session(fails("make", output))]).of_sort("failure")]


def test_three_lines_of_one_output_may_be_its_cause():
    lines = [f"error: the {part} is closed" for part in ("queue", "store", "gate", "till")]
    assert _causes("\n".join(lines)) == lines[:3]


def test_six_broken_rules_of_one_output_are_kept():
    lines = [f"a.py:1:1: E70{n} Bad statement" for n in range(7)]
    assert [len(_causes("\n".join(lines[:count]))) for count in (6, 7)] == [6, 6]


@pytest.mark.parametrize(
    ("said", "keys"), [("A helper needs both a role", 1), ("A helper needs a role", 2)]
)
def test_a_few_words_from_two_tools_may_have_two_causes(said, keys):
    calls = (ToolCall(name=name, outcome="failed", output=said) for name in ("spawn", "exec"))
    assert len({each.keys for each in record_of([session(*calls)]).of_sort("failure")}) == keys


@pytest.mark.parametrize(("length", "kept"), [(200, 200), (201, 200)])
def test_of_a_word_in_a_command_that_worked_only_the_opening_is_kept(length, kept):
    (run,) = record_of([session(runs(f"pack -{'x' * (length - 1)}"))]).successes("pack")
    assert len(run.words[1]) == kept


def test_a_rule_is_priced_at_four_characters_a_token():
    finding = only(_history("make", 3))
    assert rule_tokens(finding.fix) == round(len(draft(finding)) / 4)
