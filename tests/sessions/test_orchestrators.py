import pytest

from tests.sessions.transcripts import Transcript, sessions, typed

PREAMBLE = "You are a worker in a team. Never push, and always report to your lead.\n" * 5
TASKS = ["Add a flag", "Add an export", "Mend the login"]


def said(requests, days_apart=1.0):
    for number, request in enumerate(requests):
        Transcript(f"s{number}", days_ago=1 + number * days_apart).works(request).save()
    return sessions()


def test_a_preamble_before_differing_requests_is_not_the_persons():
    found = said([PREAMBLE + task for task in TASKS])
    assert [(each.task, typed(each)) for each in found] == [(t, [("typed", t)]) for t in TASKS]


@pytest.mark.parametrize(
    "requests",
    [
        [PREAMBLE + task for task in TASKS[:2]],
        [PREAMBLE + TASKS[0]] * 3,
        [PREAMBLE[:216] + task * 9 for task in TASKS],
    ],
)
def test_what_a_person_repeats_stays_theirs(requests):
    assert [each.prompts[0].text for each in said(requests)] == requests


@pytest.mark.parametrize(
    ("order", "minutes_apart", "count", "automated"),
    [
        (
            "Read the inbox of worker {} in the team's state folder, and start at once.",
            0.5,
            3,
            True,
        ),
        (
            "Read the inbox of worker {} in the team's state folder, and start at once.",
            0.5,
            2,
            False,
        ),
        ("Read the inbox of worker {} in the team's state folder, and start at once.", 2, 3, False),
        ("Fix issue {}, and run the tests when you are done.", 0.5, 3, False),
    ],
)
def test_sessions_started_together_with_one_order(order, minutes_apart, count, automated):
    found = said(map(order.format, range(count)), minutes_apart / 1440)
    assert [each.automated for each in found] == [automated] * count
