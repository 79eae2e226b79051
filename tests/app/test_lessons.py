import os
from datetime import UTC, datetime

import pytest
from freezegun import freeze_time

from tests.helpers import write
from unreflected_daemon.app.backlog import load_backlog, mark_covered, waiting_lessons
from unreflected_daemon.app.logs import read_logs
from unreflected_daemon.app.records import Records
from unreflected_daemon.app.verdicts import fix_verdicts
from unreflected_daemon.backlog.marking import mark_logs
from unreflected_daemon.fixes.actions import dismiss
from unreflected_daemon.support.config import Config

LESSON = "Start `docker compose up db` before the integration tests"
REWORDED = "The integration tests fail unless `docker compose up db` was started"


@pytest.fixture
def project(home):
    return home / "app"


def log(project, name, *lessons):
    text = "## Lessons\n" + "".join(f"- {lesson}\n" for lesson in lessons)
    return write(project / "memory/log" / f"{name}.md", text)


def gather(project):
    return waiting_lessons(str(project), [], Records(Config()))


def test_reflected_logs_count_towards_recurrence_but_propose_nothing(project):
    log(project, "2026-03-01", LESSON, "Prices are stored in cents")
    log(project, "2026-03-02", "The changelog is generated from commits", REWORDED)
    mark_logs(str(project), ["2026-03-01.md"])
    first, second = (one.finding for one in gather(project).offers)
    assert [(item.session, item.line) for item in first.evidence] == [
        ("2026-03-01.md", 2),
        ("2026-03-02.md", 3),
    ]
    assert (first.recurring, second.recurring) == (True, False)


def test_a_dismissal_outlives_the_log_that_named_it(project):
    first = log(project, "2026-03-01", LESSON)
    dismiss(gather(project).offers[0].entry)
    first.unlink()
    log(project, "2026-03-02", REWORDED)
    assert not gather(project).offers
    assert "You dismissed it" in gather(project).dropped[0].reason


def test_what_the_instructions_already_say_is_not_proposed(project):
    log(project, "2026-03-01", LESSON)
    write(project / "AGENTS.md", f"# App\n\n* Always {LESSON.lower()}.\n")
    assert "`AGENTS.md` (line 3) already says" in gather(project).dropped[0].reason


@pytest.mark.parametrize(
    ("lesson", "name", "draft"),
    [
        ("The key is in /home/kim/.keys", "CLAUDE.local.md", "- The key is in ~/.keys"),
        ("Port 80 is taken on my laptop", "CLAUDE.local.md", "- Port 80 is taken on my laptop"),
        ("Pin @types/node <!-- x", "CLAUDE.md", "- Pin `@types/node` `<!--` x"),
    ],
)
def test_drafts_are_inert_and_personal_facts_stay_personal(project, lesson, name, draft):
    log(project, "2026-03-01", lesson)
    (change,) = gather(project).offers[0].fix.changes
    assert (change.path, change.draft) == (str(project / name), draft)


def test_secrets_are_redacted_and_line_numbers_still_hold(project):
    token, key = "ghp" + "_" + "a1B2" * 9, "PRIVATE" + " KEY-----"
    text = f"-----BEGIN {key}\nabc\n\ndef\n-----END {key}\n\nLesson: the deploy token is {token}\n"
    write(project / "memory/log/a.md", f"{text}\nGotcha: the build needs a clean cache\n")
    lessons = gather(project)
    assert token not in repr(lessons.dropped)
    assert "holds a secret" in lessons.dropped[0].reason
    assert [one.finding.evidence[0].line for one in lessons.offers] == [9]


def test_a_log_is_dated_by_its_name_or_else_by_its_file(project):
    names = ["2026-03-15.225345", "notes", "2026-13-45"]
    for name in names:
        os.utime(log(project, name), (5, 5))
    logs, warnings = read_logs(str(project), [*(f"{name}.md" for name in names), "gone.md"])
    named = datetime(2026, 3, 15, 22, 53, 45, tzinfo=UTC).timestamp()
    assert [one.at for one in logs] == [named, 5, 5]
    assert [os.path.basename(warning.path) for warning in warnings] == ["gone.md"]


@pytest.mark.parametrize(
    ("later", "verdict"),
    [
        ("Ran the integration tests with docker compose up db.", "working"),
        (f"Gotcha: {REWORDED}", "not_working"),
    ],
)
def test_a_lesson_is_judged_by_later_logs(project, later, verdict):
    log(project, "2026-03-01", LESSON)
    (proposal,) = gather(project).offers
    with freeze_time("2026-03-02"):
        proposal.apply(proposal.fix)
    for day in range(10, 31):
        write(project / f"memory/log/2026-03-{day}.md", later)
    (status,) = fix_verdicts(str(project), Records(Config()))
    assert (status.verdict.name, status.verdict.unit) == (verdict, "log")
    assert bool(gather(project).offers) == (verdict == "not_working")


def test_only_later_logs_on_its_subject_judge_a_lesson(project):
    log(project, "2026-03-01", LESSON)
    (proposal,) = gather(project).offers
    with freeze_time("2026-03-02"):
        proposal.apply(proposal.fix)
    for day in range(10, 31):
        text = "Integration tests with docker compose." if day < 12 else "Painted the footer."
        write(project / f"memory/log/2026-03-{day}.md", text)
    (status,) = fix_verdicts(str(project), Records(Config()))
    assert (status.verdict.name, status.verdict.after.exposed) == ("too_early", 2)


def test_ten_are_offered_and_a_dismissal_makes_room_for_the_next(project):
    log(project, "2026-03-01", *(f"Always feed `cat{letter}`" for letter in "abcdefghijkl"))
    first = gather(project)
    assert (len(first.offers), first.rest.lessons) == (10, 2)
    dismiss(first.offers[0].entry)
    second = gather(project)
    assert (len(second.offers), second.rest.lessons) == (10, 1)


def test_a_log_that_yields_nothing_is_named_and_stays_unreflected(project, unreflected):
    log(project, "2026-03-01", LESSON)
    write(project / "memory/log/2026-03-02.md", "# Tiistai\n\nKassa pitää käynnistää ensin.\n")
    write(project / "memory/log/2026-03-03.md", "# Wednesday\n")
    said = " ".join(unreflected("reflect", project).out.split())
    assert "No lesson could be read in 2026-03-02.md," in said and "brief --for logs" in said
    assert mark_covered(load_backlog(str(project), Records(Config()))) == []
    assert [one.name for one in gather(project).logs] == ["2026-03-02.md"]
