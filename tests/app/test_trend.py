import pytest

from tests.builders import fails, runs, says, session
from unreflected_daemon.app.trend import build_trend, mentions


@pytest.mark.parametrize(
    ("event", "text", "expected"),
    [
        (says("Mock the JWT verifier"), "jwt mocking", True),
        (runs("go test ./..."), "go", True),
        (says("looks good"), "go", False),
        (says("the latest build"), "tests", False),
        (fails("make", "g++: error"), "g++", True),
        (runs("ls", "docker-compose.yml"), "docker", False),
        (says("请修复测试用例"), "测试", True),
    ],
)
def test_mentions(event, text, expected):
    assert mentions(session(event), text) is expected


def history(outcomes, gap=1):
    calls = {"x": lambda: fails("pytest", "boom"), ".": lambda: runs("pytest")}
    return [
        session(calls.get(mark, lambda: fails("ls", "no"))(), day=number * gap)
        for number, mark in enumerate(outcomes)
    ]


@pytest.mark.parametrize(
    ("outcomes", "words"),
    [
        (
            "xxxx...x",
            "Improving: a call that mentions it failed in 4 of the first 4 that could have",
        ),
        ("...xxx", "Getting worse"),
        ("x..x..", "No clear change"),
        ("x-.", "too few sessions"),
        ("..-", "came up in 2 of 3 sessions, last on 2026-03-03. No call"),
        ("--", "No dated session mentions"),
        ("", "No dated session mentions"),
    ],
)
def test_the_summary_claims_only_what_the_counts_show(outcomes, words):
    assert words in build_trend("pytest", history(outcomes)).summary


@pytest.mark.parametrize("gap", [0, 0.4, 1, 5, 90])
def test_periods_count_every_session_once(gap):
    points = build_trend("pytest", history("xx.-x.--.x..", gap)).points
    assert 1 <= len(points) <= 24
    assert sum(point.sessions for point in points) == 12
    assert sum(point.mentions for point in points) == 9
    assert sum(point.failures for point in points) == 4
