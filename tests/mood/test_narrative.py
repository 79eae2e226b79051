import re
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.builders import START, edits, fails, runs, says, session
from tests.mood.tone_set import conversation, verdicts
from unreflected_daemon.mood.check import refusals
from unreflected_daemon.mood.document import document, fitted_narrative
from unreflected_daemon.mood.narrative import narrate
from unreflected_daemon.mood.week import WINDOW, next_change, read_week
from unreflected_daemon.sessions.model import Interrupt, Reply

NOW = START + 6.5 * 86400  # `START` is a Monday at ten
HARD = ("the import is failing", "still broken", "ugh, same error, this is ridiculous")
GLAD = ("help me plan a trip", "that's perfect, thank you so much")
PLAIN = ("kill the stale worker", "add an error handler for the failed jobs", "commit this")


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


def test_the_week_is_told_in_order_with_most_detail_for_the_newest():
    text = tell(*(conversation(*PLAIN, day=day) for day in (4, 0, 2)))
    places = [text.index(day) for day in ("Monday", "Wednesday", "Friday")]
    assert places == sorted(places)
    newest = next(part for part in text.split("\n\n") if "Friday" in part)
    assert len(newest) > places[1] - places[0]


def test_a_feeling_is_told_with_its_own_day():
    text = tell(*(conversation(*turns, day=day) for day, turns in enumerate((PLAIN, HARD, GLAD))))
    _, monday, tuesday, wednesday, closing = text.split("\n\n")
    assert "frustrated" in tuesday and "thanked me" in wednesday
    assert not re.search("frustrated|thanked", monday)
    assert "no clear sign" not in closing


def test_another_language_is_named_and_gets_no_feeling():
    text = tell(*(conversation("还是不行", "我已经说过三次了", day=day) for day in range(4)))
    assert "mostly in Chinese" in text
    assert "no clear sign" not in text


@pytest.mark.parametrize(
    ("stopped", "said"),
    [(0, "never stopped me"), (1, "mostly let me finish"), (2, "kept a hand on the work")],
)
def test_trust_goes_by_interruptions_however_many_calls_there_are(stopped, said):
    def work(day):
        stop = [Interrupt()] if day < stopped else []
        return session(says("go on"), *(runs("ls") for _ in range(40)), *stop, day=day)

    assert said in tell(*map(work, range(4)))


def test_a_resumed_session_is_dated_only_by_its_beginning():
    told = tell(conversation("add the flag", "thank you", step=30 * 3600))
    (dated,) = re.findall(r"On \w+day[^.]*", told)
    assert "we began one session" in dated
    assert re.search(r"In the \w+day \w+ session the user thanked me", told)


def test_trust_is_not_claimed_where_interruptions_are_not_recorded():
    assert not re.search("trust|stopped|interrupt", tell(conversation(*PLAIN, agent="madz")))


@pytest.mark.parametrize(("step", "said"), [(470, "close by"), (490, "about ten minutes")])
def test_the_pace_is_the_usual_time_between_messages(step, said):
    assert said in tell(conversation(*PLAIN, *PLAIN, step=step))


@pytest.mark.parametrize(
    ("messages", "said"), [(6, "about 100 minutes"), (9, "at least two hours")]
)
def test_a_long_session_is_not_rounded_up_to_the_hour(messages, said):
    assert said in tell(conversation(*(PLAIN * 3)[:messages], step=1200))


def test_a_break_is_no_active_time():
    assert "about 40 minutes of" in tell(conversation(*PLAIN, step=1200))
    assert "active work" not in tell(conversation(*PLAIN, step=1201))


def test_a_plan_that_was_handed_over_is_told_and_names_the_subject():
    task = "Implement the following plan:\n\n# Fix Gift Vouchers"
    text = tell(session(edits("a.py"), task=task, title="Fix Gift Vouchers"))
    assert re.search("gift vouchers.*from a plan", text)


PLAN = {"task": "Implement the following plan:\n\n# Vouchers", "title": "Vouchers"}


def test_plans_are_counted_as_a_least_for_one_in_a_file_is_not_seen():
    text = tell(session(edits("a.py"), **PLAN), conversation("follow docs/plan.md", day=0.01))
    assert "Of the two, at least one began from a plan" in text


def test_handing_over_a_plan_counts_in_the_pace():
    planned = (session(edits("a"), says(f"go {n}"), step=60, day=n, **PLAN) for n in range(4))
    assert "stayed close by" in tell(*planned)


@pytest.mark.parametrize(
    ("lengths", "said"),
    [
        ((30, 30, 30, 30, 31, 31), ["were short"]),
        ((30, 30, 30, 31, 31, 31), []),
        ((30, 30, 31, 31, 31, 31), ["went into detail"]),
    ],
)
def test_a_manner_is_told_only_if_two_messages_in_three_show_it(lengths, said):
    text = tell(conversation(*("and " * length for length in lengths)))
    assert re.findall(r"Most of the user's messages ([^.]*)", text) == said


def test_the_same_weekday_twice_is_told_apart():
    text = tell(conversation(*PLAIN, day=0.2), conversation(*PLAIN, day=7), now=START + 7.1 * 86400)
    assert text.index("On the previous Monday") < text.index("On Monday")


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


TALK = [turn for each in verdicts() for turn in each.turns]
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
    talks = read_week(week, NOW)
    assert SECRET not in narrate(talks, date.fromtimestamp(NOW), borrow=False)
    assert re.fullmatch(r"[A-Za-z0-9 ,.;:'\n-]*", text)
    assert bool(text) == bool(count)
    assert len(text.split()) <= 400
    assert count != 1 or "\n" not in text
    return text, talks


@settings(max_examples=80)
@given(st.lists(sessions, max_size=14))
def test_size_window_and_no_leak_hold_for_any_sessions(week):
    check_rules(week)


@pytest.mark.parametrize("count", [3, 5, 8, 120])
@pytest.mark.parametrize("days", [0, 0.3, 6.4])
@pytest.mark.parametrize("turns", [("ok",), ("好",), HARD, (*HARD, *GLAD, "lol", "[interrupt]")])
def test_the_rules_hold_for_the_barest_and_the_fullest_weeks(count, days, turns):
    week = [conversation(*turns, day=days * at / count) for at in range(count)]
    text, talks = check_rules(week)
    # Sessions of a single day may leave less than 200 words to say.
    assert refusals(text, talks, least=200 if days > 1 else 80) == []


def test_a_session_that_went_on_says_until_when():
    assert "It went on until Wednesday." in tell(conversation(*PLAIN, step=22 * 3600))
    assert "went on" not in tell(conversation(*PLAIN, step=3600))


def test_a_subagents_run_without_its_parent_is_no_conversation():
    inner = runs("ls")
    inner.subagent = True
    assert tell(session(inner)) == ""


@pytest.mark.parametrize(("sessions", "is_named"), [(2, True), (3, False)])
def test_a_line_pasted_under_several_requests_names_no_subject(sessions, is_named):
    asked = (f"mend the voucher {n}\nkeep the helpers in the foreground" for n in range(sessions))
    text = tell(*(conversation(each, day=day, title="") for day, each in enumerate(asked)))
    assert ("voucher" in text, "foreground" in text) == (True, is_named)


def test_a_message_that_is_sent_again_makes_no_subject_recur():
    others = ["mend the voucher", "test the voucher", "print the voucher"]
    text = tell(conversation(*others, *["wait for the drawer"] * 3, title=""))
    assert ("voucher" in text, "drawer" in text) == (True, False)


def test_a_subject_is_not_named_again_by_its_short_form():
    asked = ["mend the configuration", "test the configuration", "print the configuration"]
    text = tell(conversation(*asked, "sort the config", "trim the config", title=""))
    assert "configuration" in text and "config" not in text.replace("configuration", "")


def test_an_attachment_is_no_subject():
    assert "image" not in tell(conversation(*["[Image #1] 直して", "[Image #2] もう一度"] * 3))
