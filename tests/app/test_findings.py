"""Problems on their way through the ledger."""

import pytest
from freezegun import freeze_time
from msgspec.structs import replace

from tests.analysis import daily, report_on, review_of, workspace
from tests.builders import START, edits, fails, runs, says
from unreflected_daemon.fixes.actions import dismiss, undo_fix
from unreflected_daemon.fixes.ledger import load_ledger
from unreflected_daemon.verify.matcher import Matcher, Pattern


def slips(count, start=-9):
    return daily(count, lambda n: (fails("pytest", "pytest: not found"), runs("make test")), start)


@pytest.fixture
def place(home):
    (home / "app").mkdir()
    return workspace(root=str(home / "app"))


def apply(sessions, place, day=0):
    (offer,) = review_of(sessions, place).offers
    with freeze_time(f"2026-03-{2 + day:02} 10:00"):
        offer.apply(offer.fix)
    return offer


@pytest.mark.parametrize("released", [False, True])
def test_a_dismissal_survives_a_new_id_but_spares_other_problems(place, released):
    entry = replace(review_of(slips(3), place).offers[0].entry, id="aaaaaa")
    old = Matcher(hit=(Pattern(event="call", output="pytest: not"),))
    dismiss(replace(entry, signature=None, matcher=old) if released else entry)
    other = daily(2, lambda n: (fails("go vet -x", "unknown flag: -x"), runs("go vet")))
    report = report_on(slips(3) + other, place)
    assert ["go vet" in each.title for each in report.findings] == [True]
    assert "You dismissed it" in report.dropped[0].reason


def test_a_released_dismissal_of_one_wording_holds_for_the_whole_request(place):
    def events(n):
        typed = "push and update changelog" if n < 2 else "update changelog"
        return edits(f"{n}.py"), says(typed), edits("CHANGELOG.md")

    sessions = daily(6, events)
    (offer,) = review_of(sessions, place).offers
    old = Matcher(hit=(Pattern(event="prompt", subject="push and update"),))
    dismiss(replace(offer.entry, id="aaaaaa", signature=None, matcher=old))
    assert not report_on(sessions, place).findings


def test_a_released_skipped_check_is_known_by_todays_signature(place):
    sessions = daily(3, lambda n: (edits("a"), says("run the tests"), runs("go test ./...")))
    offer = next(
        each for each in review_of(sessions, place).offers if each.entry.kind == "invariant"
    )
    title = "`go test` is run by hand, and not always"
    dismiss(replace(offer.entry, id="aaaaaa", title=title, signature=None))
    assert not report_on(sessions, place).findings


@pytest.mark.parametrize(("clean", "words"), [(1, "too early"), (5, "is working")])
def test_an_applied_fix_leaves_the_report_until_it_is_undone(place, clean, words):
    apply(slips(4), place)
    sessions = slips(4) + daily(clean, lambda n: (runs("make test"),), start=1)
    (dropped,) = report_on(sessions, place).dropped
    assert words in dropped.reason and f"0 of {clean} since" in dropped.reason
    undo_fix(load_ledger()[0], START)
    assert len(report_on(sessions, place).findings) == 1


def test_a_failed_fix_returns_stronger_once_and_then_with_nothing(place):
    first = apply(slips(4), place)
    sessions = slips(4) + slips(3, start=1)
    second = apply(sessions, place, day=5)
    assert (second.entry.id, second.fix.artifact) == (first.entry.id, "hook")
    assert "not working: 4 of 4 sessions before, 3 of 3 since" in second.finding.adjustment
    assert "too early" in report_on(sessions, place).dropped[0].reason
    (last,) = report_on(sessions + slips(3, start=6), place).findings
    assert last.fix is None and "Nothing stronger" in last.no_fix_reason
