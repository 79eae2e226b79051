import pytest

from tests.builders import replies, runs, says, session
from tests.mood.tone_set import conversation, signs, talk, verdicts
from unreflected_daemon.sessions.model import Interrupt, ToolCall


def test_a_wrong_feeling_is_rare_and_a_calm_conversation_gets_none():
    judged = verdicts()
    assert not [each for each in judged if each.claimed and each.label in ("calm", "curious")]
    assert sum(bool(each.claimed - {each.label}) for each in judged) <= 1
    assert sum(each.label in each.claimed for each in judged) >= 8


@pytest.mark.parametrize(
    "message",
    [
        "see this\n```\nwtf, this is ridiculous\n```",
        'the label should read "ugh, this is ridiculous, I give up"',
        "got this back:\nwtf, this is ridiculous",
        "look\n2026-03-02 10:00:01 wtf this is ridiculous",
        "it prints ValueError: this is ridiculous",
        "> this is ridiculous, wtf\nwhat does she mean",
        "Reply to this customer\n\nI am furious. This is ridiculous.",
        "open src/wtf/ffs.py and this_is_ridiculous.txt",
        "I'm not frustrated, just checking",
        "tell me if this is ridiculous",
        "I told you about my sister. I said I'd bring wine",
        "great, now nothing starts",
    ],
)
def test_what_is_pasted_quoted_denied_or_supposed_is_no_feeling(message):
    assert signs(message) == set()
    assert signs("wtf, this is ridiculous", message) == {"frustrated"}


def test_manners_beside_a_complaint_are_no_warmth():
    assert signs("thanks, still broken") == {"setback"}


def test_neither_an_echo_of_the_agent_nor_a_subagents_prompt_is_the_persons():
    echo, inner = "That is excellent news for the whole import.", says("wtf")
    inner.subagent = True
    (message,) = talk(session(replies(echo), says(f"{echo} Is it?"), inner)).messages
    assert (message.said, message.signs) == ("Is it?", set())


def test_calls_refused_together_are_one_stop_and_a_plan_only_with_a_reason():
    plan = ToolCall(name="ExitPlanMode", kind="plan", outcome="rejected")
    refused = [runs("a", outcome="rejected"), runs("b", outcome="rejected"), Interrupt()]
    assert talk(session(says("go"), *refused, says("no"), plan)).stops == 1
    assert talk(session(says("go"), plan, says("leave the API", via="rejection"))).stops == 1


def test_a_policy_that_refuses_is_not_the_user():
    refused = ToolCall(name="Bash", kind="shell", outcome="rejected", by_policy=True)
    assert talk(session(says("go"), refused)).stops == 0


def test_a_session_begins_with_the_talking_and_not_with_clear():
    read = talk(session(says("/clear", via="command"), says("add the flag"), step=5 * 3600))
    assert (read.start - read.opened, len(read.messages)) == (5 * 3600, 1)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("commit", "English"),
        ("この export を直してください", "Japanese"),
        ("Kannst du bitte den Export reparieren, er verliert seit gestern eine Zeile", "another"),
    ],
)
def test_language(text, language):
    assert talk(conversation(text)).language.startswith(language)
