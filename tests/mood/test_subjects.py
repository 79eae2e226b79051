import pytest

from tests.builders import START, edits, says, session
from tests.mood.tone_set import conversation
from unreflected_daemon.mood.subjects import Subjects, standing_wish
from unreflected_daemon.mood.week import read_week


def read(sessions):
    return read_week(sessions, START + 6 * 86400)


def daily(*messages):
    return read(conversation(text, day=day) for day, text in enumerate(messages))


def subjects(week):
    return Subjects(week).of(week, 5)


def test_a_recurring_pair_is_named_and_a_passing_word_is_not():
    week = daily("Add gift vouchers to the checkout", "Sort the gift vouchers", "Fix a voucher")
    assert subjects(week) == ["gift vouchers"]


@pytest.mark.parametrize(
    "message",
    [
        "look at the `ledger` in the src/ledger.py for the syncLedger of the LEDGER",
        'ask for Alice about the "secret ledger"',
        "it should load on load and must load",
        "got this:\nthe ledger is closed",
        "Kannst du bitte in der Tabelle an einem Eintrag etwas ändern, er fehlt seit gestern",
    ],
)
def test_code_names_quotations_verbs_and_foreign_grammar_are_no_subjects(message):
    assert subjects(daily(message, message)) == []


def test_where_nothing_recurs_the_opening_request_names_one_subject():
    assert subjects(read([conversation("book a table for the party", "what a relief")])) == [
        "party"
    ]
    assert subjects(read([conversation("done", "what a relief")])) == []


def test_a_named_document_is_a_subject_and_an_edited_one_is_not():
    asked = says("/team:review notes/alice/2026-03-01-invoice-export.md", via="command")
    assert subjects(read([session(asked, edits("docs/release-guide.md"))])) == ["invoice export"]


def test_a_branch_backs_a_word_but_supplies_none():
    made = conversation("sort the invoices by the date", branch="brave-otter/invoices")
    assert subjects(read([made])) == ["invoices"]


def test_a_shared_preamble_says_nothing():
    opening = "You are worker {} of the swarm. Thank you. " + "Report to the mailbox often. " * 4
    week = daily(*(f"{opening.format(n)}\nSort the invoices{'!' * n}" for n in range(3)))
    assert subjects(week) == ["invoices"]
    assert not any(message.signs for talk in week for message in talk.messages)


def test_sessions_that_only_a_script_spoke_in_are_no_meetings():
    order = "Read /{0}/inbox.md, work now, report progress, and go on to the next feasible task."
    workers = [order.format(name * 50) for name in "abc"]
    assert len(daily(*workers, "sort the invoices")) == 1
    assert len(daily(*workers[:2], "sort the invoices")) == len(daily(*workers)) == 3


def test_a_fork_does_not_make_its_parents_words_recur():
    turns = ("sort the invoices", "go on", "go on", "go on", "go on")
    assert subjects(read([conversation(*turns), conversation(*turns)])) == []
    assert subjects(read(conversation(*turns, day=day, title="Tidy") for day in (0, 1))) == []


def test_a_wish_in_three_sessions_is_retold_from_my_side():
    wish = "Before you change anything, please explain the options to me first."
    asked = [wish, f"Sort it. {wish}", wish.replace("the options", "your options")]
    retold = "before I change anything, explain my options to them first"
    assert standing_wish(daily(*asked)) == retold
    assert standing_wish(daily(*asked[:2])) == ""


@pytest.mark.parametrize("text", ["commit and push the changes", "always run ./deploy.sh for me"])
def test_a_request_or_a_command_is_no_wish(text):
    assert standing_wish(daily(text, text, text)) == ""
