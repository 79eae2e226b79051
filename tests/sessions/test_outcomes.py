import pytest

from unreflected_daemon.sessions import excerpt, outcomes, tools


def ran(command, output, code=0):
    call = tools.describe("Bash", {"command": command})
    call.exit_code = code
    outcomes.settle(call, output, code != 0)
    return call


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("go test ./... 2>&1 | tail", "--- FAIL: TestAdd (0.00s)\nFAIL\tapp\t0.1s"),
        ("go build ./... 2>&1 | head", "# app\n./main.go:9:2: undefined: cfg"),
        ("cargo build 2>&1 | tail -20", "error[E0432]: unresolved import `serde`"),
        ("pytest -q | tail -3", "FAILED tests/a.py::test_b\n1 failed, 9 passed in 1s"),
        ("cargo fmt --check | head", "Diff in /srv/app/src/a.rs:6:"),
        ("mvn verify || true", "[INFO] BUILD FAILURE"),
        ("python run.py; echo done", "Traceback (most recent call last):\nKeyError: 'a'\ndone"),
        ("docker compose up 2>&1 | tail", "Error response from daemon: port is allocated"),
        ("yarn build | tee log", "bash: line 1: yarn: command not found"),
        ("cat -A x | head", "cat: illegal option -- A"),
        ("git log nope | head", "fatal: ambiguous argument 'nope'"),
    ],
)
def test_a_failure_behind_a_pipe(command, output):
    call = ran(command, output)
    assert (call.outcome, call.output) == ("masked", output)


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("npm test", "Error: printed by a passing test"),
        ("npm test 2>&1 | tail", "Error: printed by a passing test\nTests:  9 passed, 9 total"),
        ("npm test 2>&1 | head -99", "starting\n" * 20 + "Error: printed by a passing test"),
        ("cat build.log | tail", "error: linker failed\nFAILED"),
        ("tail -5 ci.log | sort", "bash: line 1: yarn: command not found"),
        ("git diff | head", "diff --git a/x b/x\nerror: quoted in the diff"),
        ("docker logs api 2>&1 | tail", "panic: yesterday"),
        ("cd app; make", "Error: nothing hides this exit code"),
        ("git commit -m 'a | b; c'", "error: nor this one"),
        ("python - <<EOF\na = 1 | 2\nprint(a)\nEOF", "ValueError: nor this one"),
        ("make lint | tail", "Found 0 errors"),
    ],
)
def test_text_that_only_looks_like_a_failure(command, output):
    assert ran(command, output).outcome == "ok"


def test_a_search_without_matches_is_no_failure_but_a_bad_search_is():
    assert ran("cd src && rg -n needle", "", 1).outcome == "ok"
    assert ran("grep needle nowhere", "grep: nowhere: No such file or directory", 2).failed
    assert ran("make && grep x y", "make: *** [all] Error 1", 1).failed


@pytest.mark.parametrize(
    "cause",
    [
        "src/lib.rs:4:5: error[E0425]: cannot find value `x`",
        "./main.go:9:2: declared and not used: cfg",
        "E       assert 1 == 2",
        "app/x.py:3:1: F401 `os` imported but unused",
        "[ERROR] Foo.java:[3,8] package bar does not exist",
        "sh: 1: vite: not found",
    ],
)
def test_the_cause_survives_the_cut_with_its_neighbours(cause):
    def noise(word):
        return [f"warning: {word} step {number} is slow" for number in range(300)]

    lines = ["begin", *noise("early"), "before", cause, "after", *noise("late"), "end"]
    kept = ran("make", "\n".join(lines), 2).output
    assert f"before\n{cause}\nafter" in kept
    assert len(kept) <= excerpt.FAILURE_LIMIT + 100
    assert kept.startswith("begin\n") and kept.endswith("\nend")
    assert set(kept.split("\n")) - set(lines) == {excerpt.GAP}


def test_colour_and_repeated_stderr_go():
    assert ran("make", "out\n\x1b[31merror: x\x1b[0m\nhint\n\nerror: x\nhint", 1).output == (
        "out\nerror: x\nhint"
    )


def test_a_success_keeps_its_first_lines_and_each_alarming_line_once():
    output = "one\ntwo\nthree\njob 2 failed\nfour\njob 2 failed\n✓ handles errors"
    assert ran("npm test", output).output == "one\ntwo\n…\njob 2 failed\n…"


def test_edits_keep_their_white_space_and_a_patch_names_its_first_file():
    edit = tools.describe(
        "Edit", {"file_path": "a", "old_string": "\t\tx", "new_string": "y" * 999}
    )
    assert edit.inputs == {"old": "\t\tx", "new": "y" * 200}
    patch = "*** Begin Patch\n*** Update File: a.go\n@@\n-\told\n+\tnew\n*** Add File: b.go\n+b"
    call = tools.describe("apply_patch", patch)
    assert (call.kind, call.target, call.inputs) == (
        "edit",
        "a.go",
        {"old": "\told", "new": "\tnew"},
    )


def test_an_unknown_program_before_a_known_one_is_a_wrapper():
    assert ran("anywrap grep needle src", "", 1).outcome == "ok"
    assert ran("anywrap cat ci.log | tail", "step 1\nerror: linker failed").outcome == "ok"
    assert ran("anywrap cat a | tail", "error: unrecognized subcommand").outcome == "masked"
    assert ran("go test | tail", "step 1\nerror: linker failed").outcome == "masked"


@pytest.mark.parametrize(
    ("command", "output", "outcome"),
    [
        ("cd web; ls", "bash: line 1: cd: web: No such file or directory\nREADME.md", "masked"),
        ("ls a; ls *.md; echo", "a\n(eval):1: no matches found: *.md", "masked"),
        ('git commit -m "add `fmt`"', "bash: line 1: fmt: command not found\n[main 1a]", "masked"),
        ("lint; pytest -q", "zsh:1: command not found: lint\n9 passed in 1s", "masked"),
        ("./setup.sh", "./setup.sh: line 4: jq: command not found\ndone", "masked"),
        ("make $(echo ${a b})", "bash: line 1: ${a b}: bad substitution", "masked"),
        ("grep jq ci.log", "bash: line 1: jq: command not found", "ok"),
        ("cat ci.log", "bash: -c: line 2: syntax error: unexpected end of file", "ok"),
        ("pytest -q", "sh: 1: absent: not found\n9 passed in 1s", "ok"),
        ("for f in a b; do node $f; done", "Error: ENOENT\nfine", "masked"),
    ],
)
def test_the_shell_complains_of_a_line_that_exits_0(command, output, outcome):
    assert ran(command, output).outcome == outcome
