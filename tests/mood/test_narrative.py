import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.builders import START, edits, fails, runs, says, session
from tests.mood.tone_set import conversation, verdicts
from unreflected_daemon.app.reword import checked
from unreflected_daemon.llm.checks import sentences
from unreflected_daemon.mood.document import document, fitted_narrative
from unreflected_daemon.mood.week import WINDOW, next_change, read_week
from unreflected_daemon.sessions.model import Interrupt, Reply

NOW = START + 6.5 * 86400  # `START` is a Monday at ten
HARD = ("the import is failing", "still broken", "ugh, same error, this is ridiculous")
GLAD = ("help me plan a trip", "that's perfect, thank you so much")
PLAIN = ("kill the stale worker", "add an error handler for the failed jobs", "commit this")
FEELING = re.compile(r"frustrat|tense|friction|irritat|warm|pleased|playful|calm|businesslike")


def tell(*sessions, now=NOW):
    return fitted_narrative(read_week(sessions, now), now)


def test_no_sessions_leave_the_frontmatter_alone():
    stamp = '"2026-03-08T22:00:00+00:00"'
    assert document(tell(), NOW) == f"---\nupdatedDate: {stamp}\ntimestamp: {stamp}\n---\n"


def test_one_session_is_one_short_paragraph():
    text = tell(conversation(*GLAD, day=1))
    assert "\n" not in text
    assert len(text.split()) < 120
    assert "Tuesday morning" in text
    assert "trip" in text


@pytest.mark.parametrize("count", [1, 2])
def test_a_long_session_is_told_in_its_parts(count):
    turns = (*PLAIN, *HARD, *GLAD, "it works now")
    text = tell(*(conversation(*turns, day=day, step=300) for day in range(count)))
    assert 150 <= len(text.split()) <= 400
    assert "in that part" in text
    assert text.count("\n\n") == count - 1


def test_the_week_is_told_in_order_with_most_detail_for_the_newest():
    text = tell(*(conversation(*PLAIN, day=day) for day in (4, 0, 2)))
    places = [text.index(day) for day in ("Monday", "Wednesday", "Friday")]
    assert places == sorted(places)
    newest = next(part for part in text.split("\n\n") if "Friday" in part)
    assert len(newest) > places[1] - places[0]


def test_the_arc_follows_where_the_hard_session_fell():
    def week(*talks):
        return tell(*(conversation(*turns, day=day) for day, turns in enumerate(talks)))

    assert re.search("other side|recovery|then lifted", week(PLAIN, HARD, GLAD))
    assert re.search("until the very end|also its most recent", week(GLAD, PLAIN, HARD))


def test_words_that_cannot_be_read_get_rhythm_and_no_feeling():
    text = tell(*(conversation("还是不行！！", "我已经说过三次了", day=day) for day in range(4)))
    assert not FEELING.search(text)
    assert re.search("could not read|hard for me to read", text)


def test_a_night_of_work_is_noticed():
    nights = [conversation(*PLAIN, day=1.6 + hour / 24) for hour in (0, 1, 2, 12)]
    others = [conversation(*PLAIN, day=day) for day in (0, 1, 3, 4, 5)]
    assert re.search("Three of them began in the small|three of those", tell(*nights, *others))


def test_the_same_weekday_twice_is_told_apart():
    text = tell(conversation(*PLAIN, day=0.2), conversation(*PLAIN, day=7), now=START + 7.1 * 86400)
    assert text.count("Monday") == 2
    assert text.count("the previous Monday") == 1


def test_the_window_holds_seven_days_to_the_second():
    def counted(start):
        return len(read_week([conversation(*PLAIN, started_at=start)], NOW))

    starts = (None, NOW - WINDOW - 1, NOW - WINDOW, NOW, NOW + 1)
    assert [counted(start) for start in starts] == [0, 0, 1, 1, 0]


def test_jobs_and_empty_sessions_are_no_conversations():
    cleared = session(says("/clear", via="command"))
    assert tell(conversation(*GLAD, automated=True), session(), cleared) == ""


def test_it_goes_stale_when_a_session_leaves_or_enters_the_window():
    readings = read_week([conversation(*PLAIN, day=1), conversation(*PLAIN, day=3)], NOW)
    assert next_change(readings, [], NOW) == START + 86400 + WINDOW + 1
    assert next_change(readings, [NOW + 60], NOW) == NOW + 60
    assert next_change([], [START], NOW) is None


def test_the_oldest_sessions_go_first_when_the_file_is_too_large():
    readings = read_week([conversation(*HARD, day=day) for day in range(6)], NOW)
    body = fitted_narrative(readings, NOW, limit=1000)
    assert len(document(body, NOW).encode()) <= 1000
    assert "Saturday" in body
    assert "Monday" not in body


def test_weeks_alike_in_shape_still_read_differently():
    def week(number):
        made = [conversation(*PLAIN, day=7 * number + day) for day in range(4)]
        return set(sentences(tell(*made, now=NOW + 7 * number * 86400)))

    shared = [len(week(0) & week(number)) / len(week(0)) for number in range(1, 9)]
    assert sum(shared) / len(shared) < 0.5


TALK = [turn for each in verdicts("tuning") for turn in each.turns]
SECRET = "zqxcanary"
texts = st.one_of(st.sampled_from(TALK), st.text(max_size=60)).flatmap(
    lambda text: st.sampled_from([text, f"{text} {SECRET}", f"/{SECRET} {text}"])
)
events = st.one_of(
    st.builds(says, texts, st.sampled_from(["typed", "queued", "command", "shell"])),
    st.builds(says, st.sampled_from(TALK)),
    st.builds(Reply, text=texts),
    st.builds(fails, st.just(SECRET), texts),
    st.builds(runs, texts),
    st.builds(edits, texts),
    st.builds(Interrupt),
)
sessions = st.builds(
    lambda happened, day, step, automated: session(
        *happened, day=day, step=step, automated=automated, project=f"/{SECRET}"
    ),
    st.lists(events, max_size=10),
    st.floats(-2, 8),
    st.sampled_from([0, 20, 400, 9000]),
    st.sampled_from([False] * 7 + [True]),
)


def check_rules(week):
    text = tell(*week)
    inside = [each for each in week if NOW - WINDOW <= each.started_at <= NOW]
    count = len(read_week(week, NOW))
    assert len(document(text, NOW).encode()) <= 5000
    assert text == tell(*reversed([each for each in inside if not each.automated]))
    assert SECRET not in text
    assert re.fullmatch(r"[A-Za-z ,.;:'\n-]*", text)
    assert bool(text) == bool(count)
    assert (200 if count > 2 else 0) <= len(text.split()) <= 400
    assert count != 1 or "\n" not in text
    assert max(Counter(sentences(text)).values()) == 1
    assert not text or checked(text, text) == text  # it passes the model's guardrails itself


@settings(max_examples=80)
@given(st.lists(sessions, max_size=14))
def test_size_window_and_no_leak_hold_for_any_sessions(week):
    check_rules(week)


@pytest.mark.parametrize("count", [3, 4, 5, 8, 120])
@pytest.mark.parametrize("days", [0, 0.3, 6.4])
@pytest.mark.parametrize("turns", [("ok",), ("好",), HARD, (*HARD, *GLAD, "lol", "[interrupt]")])
def test_the_rules_hold_for_the_barest_and_the_fullest_weeks(count, days, turns):
    check_rules([conversation(*turns, day=days * at / count) for at in range(count)])
