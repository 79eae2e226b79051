from datetime import timedelta

import pytest

from tests.sessions.transcripts import Transcript, only, sessions, typed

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


@pytest.mark.parametrize(
    ("numbers", "seconds_apart", "automated"),
    [("12", 2, True), ("12", 20, False), ("11", 0, False)],
)
def test_two_workers_are_started_faster_than_a_person_could(numbers, seconds_apart, automated):
    found = said(map(MAIL.format, numbers), seconds_apart / 86400)
    assert [each.automated for each in found] == [automated] * 2


MAIL = "Read the mailbox of the team, where worker {} has left a message, and decide."


def after_work(*texts, seconds_apart):
    transcript = Transcript().works("Start a team")
    for text in texts:
        transcript.clock += timedelta(seconds=seconds_apart - 10)
        transcript.says(text)
    return [prompt.text for prompt in only(transcript.save()).prompts[1:]]


def test_a_volley_of_orders_in_a_live_session_is_not_the_persons():
    mails = [MAIL.format(number) for number in range(4)]
    assert after_work(*mails[:2], "stop", *mails[2:], seconds_apart=4) == ["stop"]
    assert after_work(*mails, seconds_apart=8) == mails
    assert after_work(*mails[:2], seconds_apart=1) == mails[:2]
    assert after_work(*mails[:1] * 3, seconds_apart=1) == mails[:1] * 3


def test_a_line_that_a_program_signs_is_not_the_persons():
    pasted = "The build stops at once, and all that it prints is this: [ERR_NO_MODULE]"
    assert after_work(f"{MAIL} [TEAM_NOTICE]", pasted, seconds_apart=60) == [pasted]


@pytest.mark.parametrize("queued", [False, True])
@pytest.mark.parametrize(("again", "automated"), [("Carry on.", True), ("Why that?", False)])
def test_a_headless_run_resumed_with_its_own_order_stays_automated(again, automated, queued):
    transcript = Transcript(entrypoint="sdk-cli").works("Carry on.")
    if queued:
        transcript.add("queue-operation", operation="enqueue", content=again)
    found = only(transcript.says(again).replies().save())
    assert (found.automated, len(found.prompts)) == (automated, int(not automated))


def test_a_session_that_a_teammate_begins_is_automated():
    order = '<teammate-message teammate_id="lead">\nRun the checks.\n</teammate-message>'
    worker, lead = Transcript("a").works(order), Transcript("b").works("Form a team").works(order)
    assert [only(each.save()).automated for each in (worker, lead)] == [True, False]
