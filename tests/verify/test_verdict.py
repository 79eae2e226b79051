import random
from collections import Counter

import pytest

from tests.analysis import daily, only, record_of, workspace
from tests.builders import PROJECT, START, edits, fails, reads, runs, says, session
from tests.fixes.cases import SIGNATURE, history
from unreflected_daemon.sessions.model import Interrupt, Primitive, ToolCall
from unreflected_daemon.verify.replay import replay
from unreflected_daemon.verify.verdict import Tally, Verdict, chance, decide, exposures, judge


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ((16, 18), (0, 0), "too_early"),
        ((16, 18), (0, 4), "too_early"),
        ((16, 18), (0, 5), "working"),
        ((16, 18), (1, 9), "working"),
        ((16, 18), (2, 2), "too_early"),
        ((16, 18), (3, 3), "not_working"),
        ((16, 18), (4, 10), "working"),
        ((16, 18), (5, 10), "not_working"),
        ((3, 30), (0, 9), "too_early"),
        ((3, 30), (0, 10), "too_early"),
        ((3, 30), (0, 49), "too_early"),
        ((3, 30), (0, 50), "working"),
        ((0, 0), (1, 10), "not_working"),
    ],
)
def test_the_rule(before, after, expected):
    assert decide(Tally(*before), Tally(*after)) == expected


def test_fishers_test_gives_the_textbook_value():
    assert chance(Tally(4, 4), Tally(0, 4)) == pytest.approx(1 / 70)
    assert chance(Tally(3, 4), Tally(1, 4)) == pytest.approx(17 / 70)


def test_a_drop_that_could_be_chance_says_what_is_missing():
    assert Verdict("too_early", Tally(3, 30), Tally(0, 10)).missing.startswith("40 more clean")
    assert "too rare" in Verdict("too_early", Tally(1, 90), Tally(0, 10)).missing


def test_a_placebo_is_seldom_called_working():
    draw, working = random.Random(1), 0
    for _ in range(1000):
        rate = draw.uniform(0.05, 0.6)
        before, after = (sum(draw.random() < rate for _ in range(n)) for n in (24, 16))
        working += before > 1 and decide(Tally(before, 24), Tally(after, 16)) == "working"
    assert working <= 50


def test_only_exposed_sessions_count_by_when_they_started():
    spanning = session(runs("ls"), fails("pytest", "pytest: not found"), day=-0.01, step=86400)
    undated = session(fails("pytest", "pytest: not found"), started_at=None)
    sessions = [*history(PROJECT, 2, 1), spanning, undated, session(runs("ls"), day=1)]
    sessions += history(PROJECT, 1, 3, day=1)
    verdict = judge(exposures(SIGNATURE, record_of(sessions)), START, Tally())
    assert (verdict.before, verdict.after) == (Tally(3, 4), Tally(1, 4))


def test_the_count_from_before_outlives_its_transcripts():
    seen = exposures(SIGNATURE, record_of(history(PROJECT, clean=5, day=1)))
    verdict = judge(seen, START, Tally(16, 18))
    assert (verdict.name, verdict.counts) == ("working", "16 of 18 sessions before, 0 of 5 since")


def _skill(name, error=None):
    outcome = "failed" if error else "ok"
    call = ToolCall(name="Skill", kind="skill", target=name, outcome=outcome, output=error or "")
    return call, Primitive(kind="skill", name=name, error=error)


def _deploy():
    return runs("docker compose pull"), runs("./deploy.sh staging")


# For each kind: a session that meets the problem, and one that obeys its fix.
KINDS = {
    "error": (
        lambda n: (fails("pytest", "pytest: not found"), runs("uv run pytest")),
        lambda n: (runs("uv run pytest"),),
    ),
    "correction": (
        lambda n: (edits("a"), Interrupt(), says(f"never mock the database{' again' * (n % 2)}")),
        lambda n: (says("thanks"), edits("a")),
    ),
    "workflow": (
        lambda n: (says("refresh staging"), *_deploy()),
        lambda n: (says("/refresh-staging", "command"), *_deploy()),
    ),
    "decision": (
        lambda n: (runs("pnpm add a"), runs("npm install b")),
        lambda n: (runs("pnpm add a"),),
    ),
    "invariant": (
        lambda n: (edits("a.go"), says("did you run the tests?"), runs("go test ./...")),
        lambda n: (edits("a.go"), runs("go test ./..."), says("did you run the tests?")),
    ),
    "primitive": (
        lambda n: (says("redeploy"), *_skill("redeploy", "Unknown skill: redeploy"), *_deploy()),
        lambda n: (says("redeploy"), *_skill("redeploy"), *_deploy()),
    ),
    "knowledge": (
        lambda n: (edits("a"), says("see STYLE.md"), reads(f"{PROJECT}/STYLE.md")),
        lambda n: (reads(f"{PROJECT}/STYLE.md"), edits("a")),
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_obeying_the_fix_reads_working_and_ignoring_it_does_not(kind):
    meets, obeys = KINDS[kind]
    before = daily(5, meets, start=-6)
    finding = only(before, workspace({"pnpm-lock.yaml": ""}))
    assert (finding.kind, finding.fix is not None) == (kind, True)
    for later, expected in ((obeys, "working"), (meets, "not_working")):
        seen = exposures(finding.signature, record_of(before + daily(5, later, start=1)))
        assert judge(seen, START, Tally()).name == expected


def test_a_correction_in_other_words_is_still_the_problem():
    finding = only(daily(2, KINDS["correction"][0]))
    again = session(edits("a"), says("Please don't mock the database in these tests"))
    assert [each.hit for each in exposures(finding.signature, record_of([again]))] == [True]


def test_a_replay_sorts_what_a_guard_would_have_blocked():
    past = session(
        fails("pytest -x", "pytest: not found"),
        fails("pytest -x", "1 failed"),
        runs("pytest -x --version"),
        runs("pytest -x a", outcome="unknown"),
        fails("pytest", "pytest: not found"),
        runs("ls"),
    )
    assert replay("pytest -x", record_of([past]).hits(SIGNATURE), [past]) == (
        6,
        Counter({"pytest -x": 2}),
        Counter(["pytest -x --version"]),
        Counter(["pytest -x a"]),
        Counter(["pytest"]),
    )


def test_no_promise_is_made_of_five_hundred_sessions_or_more():
    def missing(seen):
        return Verdict("too_early", Tally(1, 30), Tally(0, seen)).missing

    assert missing(72).startswith("499 more clean")
    assert "too rare" in missing(71)
