from tests.builders import START, runs, says, session
from unreflected_daemon.advice.mood_brief import brief
from unreflected_daemon.mood.week import read_week
from unreflected_daemon.sessions.model import Interrupt


def test_each_message_has_its_own_day_and_says_if_it_follows_a_stop():
    events = says("add the flag"), runs("make"), Interrupt(), says("not so"), says("commit")
    week = read_week([session(*events, step=12 * 3600)], START + 6 * 86400)
    assert brief(week, 10_000)[1].split("\n") == [
        "## Begun Monday 2026-03-02 10:00, stopped by the user at least 1 time",
        "Monday 10:00 > add the flag",
        "Tuesday 22:00, after stopping me > not so",
        "Wednesday 10:00 > commit",
    ]
