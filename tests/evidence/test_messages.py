import pytest

from unreflected_daemon.evidence import masking
from unreflected_daemon.evidence.messages import likeliest, match, messages_in, table


@pytest.mark.parametrize("known", table(), ids=lambda known: known.tool)
def test_each_example_reaches_its_own_entry(known):
    assert match(known.example)[0] is known


def test_the_cause_outranks_the_wrapper_and_the_chatter():
    output = "> a@1\nstarting up\nerror: the queue is closed\nsh: 1: jest: not found"
    assert [each.text for each in messages_in(output)] == [
        "jest: not found",
        "error: the queue is closed",
        "starting up",
    ]


@pytest.mark.parametrize(
    ("line", "essence"),
    [
        ("(eval):3: no such user", "no such user"),
        ("2026-03-01T10:00:00Z src/a.go:3:1: it broke", "it broke"),
        ('{"ok":false,"error":{"message":"The queue is closed"}}', "The queue is closed"),
        ("cannot open /home/dev/app/conf.yml", "cannot open …/conf.yml"),
    ],
)
def test_a_message_loses_what_belongs_to_one_occasion(line, essence):
    assert masking.essence(line) == essence


def test_numbers_are_masked_but_ports_and_status_codes_are_not():
    assert (
        masking.masked("try 3 at localhost:5432: HTTP 403") == "try … at localhost:5432: HTTP 403"
    )


@pytest.mark.parametrize(("lines", "causes"), [(3, 3), (4, 0)])
def test_only_a_short_output_is_a_complaint_without_a_known_word(lines, causes):
    output = ["Kasse gesperrt", "Lager leer", "Drucker belegt", "Waage defekt"][:lines]
    assert len(likeliest(messages_in("\n".join(output)))) == causes


@pytest.mark.parametrize(("length", "about"), [(400, "setup"), (401, "unknown")])
def test_a_line_is_read_up_to_its_four_hundredth_character(length, about):
    (message,) = messages_in(" jest: command not found".rjust(length, "x"))
    assert message.about == about


@pytest.mark.parametrize(("shared", "messages"), [(199, 2), (200, 1)])
def test_a_message_is_known_by_its_first_two_hundred_characters(shared, messages):
    assert len({masking.essence("x" * shared + end) for end in "ab"}) == messages
