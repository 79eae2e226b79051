"""From sessions written by hand to the command that a hint offers."""

import pytest

from tests.analysis import daily, part_of
from tests.builders import PROJECT, edits, fails, runs, session
from unreflected_daemon.app.hints import remedies_of, worths
from unreflected_daemon.recall.fitting import hints_for
from unreflected_daemon.recall.signs import recognised
from unreflected_daemon.sessions.model import Primitive

NO_MAVEN = "bash: line 1: mvn: command not found"
NO_CACHE = "error: cannot reach the build cache; pass --local"


def cured(wrong, output, *then, count=3):
    return daily(count, lambda _: [fails(wrong, output), *map(runs, then)])


def tries(sessions, command, output, folder=PROJECT):
    remedies = recognised(list(remedies_of(part_of(sessions).analysis)), command, output)
    return [hint.command for hint in hints_for(remedies, command, folder, PROJECT)]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("mvn test", ["./mvnw test"]),
        ("mvn -q verify -pl core 2>&1 | tail -20", ["./mvnw -q verify -pl core"]),
        ("rm -rf out && CI=1 mvn test", ["CI=1 ./mvnw test"]),
        ("grep -r mvn logs", []),
        ("cd web && mvn test", []),  # there, `./mvnw` is another file
        ("mvn test -DskipTests", []),
        ("mvn test -Dtoken=ghp_" + "a1B2" * 9, []),
        ("mvn test $(cat targets)", []),
        ("mvn test 'two\nlines'", []),
        ("mvn test " + "x" * 300, []),
        ("mvn test; " + "a|" * 3000, []),
    ],
)
def test_the_cure_is_fitted_to_the_command_or_not_given(command, expected):
    assert tries(cured("mvn test", NO_MAVEN, "./mvnw test"), command, NO_MAVEN) == expected


@pytest.mark.parametrize(
    "output", ["/bin/bash: line 7: mvn: command not found\r\n", f"built\n\x1b[31m{NO_MAVEN}\x1b[0m"]
)
def test_raw_output_is_recognised(output):
    assert tries(cured("mvn test", NO_MAVEN, "./mvnw test"), "mvn test", output) == ["./mvnw test"]


def test_a_wrapper_that_one_session_used_is_no_part_of_the_cure():
    said, lines = (
        "error: no library targets",
        ("cargo test a", "cargo test b", "box -- cargo test c"),
    )
    history = daily(3, lambda n: (fails(f"{lines[n]} --lib", said), runs(lines[n])))
    assert tries(history, "cargo test d --lib", said) == ["cargo test d"]


def test_another_failure_of_the_same_command_gets_nothing():
    missing = "ModuleNotFoundError: No module named 'shop'"
    history = cured("pytest -q", missing, "uv run pytest -q")
    assert tries(history, "pytest -x tests", f"E   {missing}") == ["uv run pytest -x tests"]
    assert tries(history, "pytest -q", "ModuleNotFoundError: No module named 'shopify'") == []
    assert tries(history, "uv run pytest -q", missing) == []


def test_one_session_is_enough_only_where_the_message_names_what_was_changed():
    assert tries(cured("mvn test", NO_MAVEN, "./mvnw test", count=1), "mvn test", NO_MAVEN)
    assert not tries(cured("./check", NO_CACHE, "./check --local", count=1), "./check", NO_CACHE)
    twice = cured("./check", NO_CACHE, "./check --local", count=2)
    assert tries(twice, "./check", NO_CACHE) == ["./check --local"]


@pytest.mark.parametrize(
    ("wrong", "right", "command", "expected"),
    [
        ("npm install {}", "npm install {} --offline", "npm install d", "npm install d --offline"),
        ("timeout 60 make {}", "make {}", "timeout 5 cargo test", "cargo test"),
    ],
)
def test_a_change_amid_words_that_differ_each_time(wrong, right, command, expected):
    error = "zsh: command not found: timeout" if "timeout" in wrong else NO_CACHE
    history = daily(
        3, lambda n: [fails(wrong.format("abc"[n]), error), runs(right.format("abc"[n]))]
    )
    assert tries(history, command, error) == [expected]


def test_what_must_run_first_is_given_with_its_folder():
    error = 'error: relation "orders" does not exist'
    history = cured("npm test", error, "npm run migrate", "npm test")
    assert tries(history, "npm test", error) == ["npm run migrate"]
    assert tries(history, "npm test", error, f"{PROJECT}/web") == [
        f"cd {PROJECT} && npm run migrate"
    ]
    assert tries(history, "cat npm.log", error) == []


def test_a_family_of_messages_is_recognised_in_new_words():
    def day(n):
        output = f"Would reformat: shop/part{'abc'[n]}.py"
        return [fails("ruff format --check", output), runs("ruff format")]

    assert tries(daily(3, day), "ruff format --check", "Would reformat: new.py") == ["ruff format"]


def test_another_folder():
    error = "make: *** No rule to make target 'docs'.  Stop."
    history = cured("make docs", error, "cd site && make docs")
    assert tries(history, "make docs", error) == [f"cd {PROJECT}/site && make docs"]
    assert tries(history, "cd site && make docs", error) == []


@pytest.mark.parametrize(("count", "expected"), [(1, []), (2, ["bunx skills"])])
def test_leaving_the_sandbox_takes_two_sessions_with_that_very_message(count, expected):
    def outside(command, output):
        again = runs(command)
        again.inputs = {"unsandboxed": "yes"}
        return [fails(command, output), again]

    error = "error: bun is unable to write files to tempdir"
    history = daily(2, lambda _: outside("open a.html", "error: cannot open the application"))
    history += daily(count, lambda _: outside("bunx skills", error), start=2)
    assert tries(history, "bunx skills", error) == expected


def test_a_message_with_a_path_is_recognised_but_deleting_is_never_advised():
    error = f"error: cannot read '{PROJECT}/build/state.db': it is out of date"
    assert tries(cured("make", error, "./reset", "make"), "make", error) == ["./reset"]
    assert tries(cured("make", error, "rm -f build/state.db", "make"), "make", error) == []


def test_a_message_that_repeats_the_argument_is_recognised_with_a_new_one():
    def day(n):
        name = ("cart", "order", "stock")[n]
        failed = fails(f"./check -q {name}", f"error: no cache for {name} here")
        return [failed, runs(f"./check -q --local {name}")]

    hinted = tries(daily(3, day), "./check -q tax", "error: no cache for tax here")
    assert hinted == ["./check -q --local tax"]


def test_an_ordinary_failing_test_gets_nothing():
    error = "FAILED tests/test_cart.py::test_total - AssertionError: assert 3 == 4"
    history = daily(5, lambda _: [fails("pytest", error), edits("cart.py"), runs("pytest")])
    history += cured("pytest", error, "pytest tests/test_other.py")
    assert tries(history, "pytest", error) == []


@pytest.mark.parametrize(
    "then",
    ["sudo ./check", "./check --force", "./check --key=ghp_" + "a1B2" * 9, "./check /tmp/x1"],
)
def test_what_the_gate_refuses_is_no_hint(then):
    assert tries(cured("./check", NO_CACHE, then), "./check", NO_CACHE) == []


def test_a_hint_that_misses_three_times_is_withdrawn_until_its_cure_works_again():
    history = cured("./check", NO_CACHE, "./check --local", count=4)
    analysis = part_of(history).analysis
    record = f"unreflected hint {analysis.id_of(analysis.problems[0])}"
    for day in (5, 6, 7):
        assert tries(history, "./check", NO_CACHE)
        hint, again = Primitive(kind="hook", name=record), fails("./check --local", "error: no")
        history.append(session(fails("./check", NO_CACHE), hint, again, day=day))
    assert not tries(history, "./check", NO_CACHE)
    assert (3, 0, True) in [worth for _, worth in worths(part_of(history).analysis)]
    history.append(session(fails("./check", NO_CACHE), runs("./check --local"), day=8))
    assert tries(history, "./check", NO_CACHE)


@pytest.mark.parametrize(("end", "hints"), [(100_000, 1), (100_001, 0)])
def test_a_cause_is_not_sought_in_the_midst_of_a_huge_output(end, hints):
    output = f"\n{NO_MAVEN}".rjust(end, "x") + "\n" + "x" * 150_000
    assert len(tries(cured("mvn test", NO_MAVEN, "./mvnw test"), "mvn test", output)) == hints


@pytest.mark.parametrize(("others", "hints"), [(99, 1), (100, 0)])
def test_a_hundred_lines_that_are_like_the_cause_are_tried(others, hints):
    output = "ant: command not found\n" * others + NO_MAVEN
    assert len(tries(cured("mvn test", NO_MAVEN, "./mvnw test"), "mvn test", output)) == hints


@pytest.mark.parametrize("programs", [3, 4])
def test_three_hints_are_given_at_most(programs):
    names = ("mvn", "ant", "sbt", "lein")[:programs]
    errors = {name: f"bash: {name}: command not found" for name in names}
    history = [each for name in names for each in cured(name, errors[name], f"./{name}w")]
    assert len(tries(history, "; ".join(names), "\n".join(errors.values()))) == 3


@pytest.mark.parametrize(("wordings", "hints"), [(40, 1), (41, 0)])
def test_the_newest_forty_wordings_of_a_failure_are_recognised(wordings, hints):
    errors = [NO_CACHE] * 2 + [f"error: cache {n} is down" for n in range(wordings - 1)]
    history = daily(len(errors), lambda n: [fails("./check", errors[n]), runs("./check --local")])
    assert len(tries(history, "./check", NO_CACHE)) == hints


@pytest.mark.parametrize(("length", "hints"), [(400, 1), (401, 0)])
def test_a_line_is_read_up_to_its_four_hundredth_character(length, hints):
    output = "/opt/" + "/run: mvn: command not found".rjust(length - len("/opt/"), "x")
    assert len(tries(cured("mvn test", NO_MAVEN, "./mvnw test"), "mvn test", output)) == hints
