import pytest

from unreflected_daemon.app.reword import checked
from unreflected_daemon.llm.errors import BadAnswer

PLAIN = (
    "We met on Monday morning for a short session around debugging. There was real friction in it."
    " We met again on Friday for two sessions, and the user wrote in few words."
)
GOOD = (
    "Monday morning brought a short session of debugging, and it was tense. We met again on Friday,"
    " for two sessions in which the user wrote few words."
)


def test_a_faithful_rewording_passes_as_one_paragraph():
    answer = "Here it is:\n\n" + GOOD.replace("tense. ", "tense.\n\n")
    assert checked(answer, PLAIN) == GOOD


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("two sessions", "five sessions", "number"),
        ("debugging", "`debugging`", "plain prose"),
        ("We met", "\n- We met", "plain prose"),
        ("Friday", "Thursday", "days"),
        ("the user", "the user Alice", "name"),
        ("tense", "brief", "leaves out"),
        ("tense", "tense but playful", "not measured: play"),
        ("tense", "tense until we solved it", "not measured: success"),
        ("user wrote", "user should write", "advises"),
        ("few words.", "few", "cut off"),
        ("few words", "few " + "more " * 40 + "words", "words, not"),
    ],
)
def test_a_rewording_that_breaks_a_guardrail_is_refused(old, new, reason):
    with pytest.raises(BadAnswer, match=reason):
        checked(GOOD.replace(old, new), PLAIN)


def test_an_invented_story_is_refused():
    story = (
        "On Monday we rebuilt their payment gateway amid tension, chasing database deadlocks."
        " On Friday we shipped another release before lunch."
    )
    with pytest.raises(BadAnswer, match="strays"):
        checked(story, PLAIN)
