from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.builders import START, says, session
from unreflected_daemon.app.scope import ScopeRequest, choose, subject
from unreflected_daemon.app.trend import mentions
from unreflected_daemon.app.when import parse_when
from unreflected_daemon.support.errors import UserError

NOW = START + 29 * 86400 + 3600  # Tuesday 2026-03-31, 11:00
HISTORY = [
    session(says("fix the JWT mock" if day % 10 == 0 else "other work"), day=day)
    for day in reversed(range(30))
]


def scope_of(**request):
    chosen, scope = choose(ScopeRequest(**request), HISTORY, NOW, mentions)
    assert (scope.sessions, scope.available) == (len(chosen), 30)
    return scope


@pytest.mark.parametrize(
    ("request_", "name", "count"),
    [
        ({}, "default", 10),
        ({"name": "single"}, "single", 1),
        ({"name": "recent"}, "recent", 5),
        ({"name": "deep"}, "deep", 20),
        ({"name": "all"}, "all", 30),
        ({"last": 7}, "last", 7),
        ({"last": 99}, "last", 30),
        ({"since": "2w"}, "since", 14),
        ({"since": "2w", "last": 3}, "last", 3),
        ({"until": "2w"}, "since", 16),
        ({"since": "3w", "until": "2w"}, "since", 7),
        ({"about": "jwt"}, "trend", 3),
        ({"about": "jwt", "last": 2}, "trend", 2),
        ({"about": "kafka"}, "trend", 0),
        ({"ask": "find patterns", "name": "recent"}, "recent", 5),
    ],
)
def test_options(request_, name, count):
    scope = scope_of(**request_)
    assert (scope.name, scope.sessions) == (name, count)


@pytest.mark.parametrize(
    ("ask", "name", "count", "words"),
    [
        ("Find recurring issues", "deep", 20, "recurring"),
        ("any PATTERNS?", "deep", 20, "PATTERNS"),
        ("what keeps breaking", "deep", 20, "keeps breaking"),
        ("What went wrong recently?", "recent", 5, "recently"),
        ("Review last session", "single", 1, "last session"),
        ("How has the JWT mocking improved?", "trend", 3, "How has the JWT mocking improved"),
        ("is jwt getting better in the last 2 weeks", "trend", 1, "last 2 weeks"),
        ("patterns in the last 3 sessions", "last", 3, "last 3 sessions"),
        ("my last twelve Claude sessions", "last", 12, "last twelve Claude sessions"),
        ("recurring issues in all my sessions", "all", 30, "all my sessions"),
        ("what failed last week?", "since", 7, "last week"),
        ("problems since March 28, please", "since", 4, "since March 28,"),
        ("what happened yesterday", "since", 2, "yesterday"),
    ],
)
def test_plain_words_choose_a_scope_and_are_quoted(ask, name, count, words):
    scope = scope_of(ask=ask)
    assert (scope.name, scope.sessions) == (name, count)
    assert f"`{words}`" in scope.reason


def test_words_that_name_no_scope_get_the_default_and_say_so():
    scope = scope_of(ask="have a look, since I am curious")
    assert scope.name == "default"
    assert scope.reason.startswith("No words in the request")


def test_the_newest_are_chosen_and_dated():
    chosen, scope = choose(ScopeRequest(last=2), HISTORY, NOW, mentions)
    assert chosen == HISTORY[:2]
    assert (scope.start, scope.end) == (HISTORY[1].started_at, HISTORY[0].ended_at)
    assert "the latest 2 of 30 sessions" in scope.reason


def test_subject():
    assert (
        subject(ScopeRequest(ask="trend of `docker build` over the last month")) == "docker build"
    )
    assert subject(ScopeRequest(about="a", ask="how has b improved")) == "a"
    assert subject(ScopeRequest(ask="have things improved")) is None


@given(
    st.lists(
        st.sampled_from(
            [
                "how",
                "has",
                "last",
                "0",
                "2.5",
                "since",
                "may",
                "sessions",
                "improved",
                "a",
                "(",
                "?",
            ]
        )
    )
)
def test_any_words_give_some_scope(words):
    assert scope_of(ask=" ".join(words)).reason


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("90m", "03-31 09:30"),
        ("1h30m", "03-31 09:30"),
        ("0", "03-31 11:00"),
        ("3 Days ago", "03-28 11:00"),
        ("a couple of weeks", "03-17 11:00"),
        ("last week", "03-24 11:00"),
        ("yesterday 2pm", "03-30 14:00"),
        ("9:15", "03-31 09:15"),
        ("Friday", "03-27 00:00"),
        ("last tue", "03-24 00:00"),
        ("this month", "03-01 00:00"),
        ("2026-03-15T10:00:00+02:00", "03-15 08:00"),
        ("2026/3/15 14:30", "03-15 14:30"),
        ("04.03.2026", "03-04 00:00"),
        *[
            (spelling, "03-15 00:00")
            for spelling in [
                "2026-03-15",
                "20260315",
                "3/15/2026",
                "15/03/2026",
                "15-Mar-2026",
                "March 15, 2026",
                "mar 15",
                "the 15th of March",
            ]
        ],
    ],
)
def test_moments_as_people_write_them(text, moment):
    assert (
        f"{datetime.fromtimestamp(parse_when(text, NOW), UTC):%Y-%m-%d %H:%M}" == f"2026-{moment}"
    )


def test_a_date_without_a_year_is_in_the_past():
    assert datetime.fromtimestamp(parse_when("Dec 24", NOW)).year == 2025


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"since": "03/04/2026"}, "write 2026-03-04 or 2026-04-03"),
        ({"since": "soon"}, "not a duration or a date"),
        ({"since": "7"}, "not a duration or a date"),
        ({"since": ""}, "not a duration or a date"),
        ({"since": "2026-02-30"}, "not a duration or a date"),
        ({"since": "2031-01-01"}, "in the future"),
        ({"last": 0}, "1 or more"),
        ({"about": " "}, "name a subject"),
    ],
)
def test_bad_requests_name_the_cause(request_, message):
    with pytest.raises(UserError, match=message):
        scope_of(**request_)
