"""`history --with` and `reflect --with`, against a loopback endpoint."""

import json

import pytest

from tests.cli.proposing import WISHES, answer, proposal, talk
from tests.helpers import write
from tests.llm.server import completion, serving


@pytest.fixture
def ask(home, unreflected):
    def run(*answers, command=("history", "--with", "model"), context=100_000):
        replies = [completion(each) if isinstance(each, str) else each for each in answers]
        with serving(*replies) as server:
            table = f'[model]\nurl = "{server.url}"\nname = "tiny"\ncontext = {context}\n'
            write(home / ".config/unreflected/config.toml", table)
            code, out, err = unreflected(*command, "--json")
        assert code == 0
        return out, err, [each["body"]["messages"][0]["content"] for each in server.requests]

    return run


def authors(out):
    return [each["author"] for each in json.loads(out)["findings"]]


def test_it_says_what_goes_to_whom_and_then_sends_only_what_is_new(owner, ask):
    out, err, (sent,) = ask(f"Here it is:\n```json\n{answer(proposal(owner[1]))}\n```")
    assert f"Sending {len(sent):,} characters, redacted, to tiny" in err.splitlines()[0]
    assert authors(out) == ["model"] and all(wish in sent for wish in WISHES)

    out, _, sent = ask(answer())
    assert (authors(out), sent) == (["model"], [])
    talk(owner[0], "please add a basket", 1)
    _, _, (sent,) = ask(answer())
    assert "please add a basket" in sent and "WATCH" in sent and WISHES[0] not in sent


def test_one_round_of_repair_is_allowed(owner, ask):
    bad = proposal([owner[1][0] | {"quote": "never said at all"}], title="Made up")
    out, err, (_, repair) = ask(answer(bad), answer(bad, proposal(owner[1])))
    assert "`never said at all` is not in session" in repair
    assert authors(out) == ["model"] and "rejected: Made up" in err


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ("It all looks fine", "not valid JSON"),
        ("I'm sorry, I cannot", "refused"),
        ("x" * 2_000_000, "larger than"),
        ((500, {}), "500"),
    ],
    ids=["prose", "refusal", "oversized", "error"],
)
def test_the_plain_report_stands_and_nothing_counts_as_read(owner, ask, reply, said):
    out, _, _ = ask(reply)
    (warning,) = json.loads(out)["warnings"]
    assert said in warning["message"]
    assert len(ask(answer())[2]) == 1


def test_a_small_context_gets_all_of_it_in_parts_that_fit_in_any_script(owner, ask):
    said = [f"{n}号：" + "请在浏览器里点一遍" * 30 for n in range(6)]
    for number, text in enumerate(said):
        talk(owner[0], text, 1 + number / 10)
    write(owner[0] / "CLAUDE.local.md", "- 这是一条很长的说明。\n" * 500)
    _, err, sent = ask(answer(), context=4096)
    assert f"in {len(sent)} parts" in err and len(sent) > 2
    assert max(len(each.encode()) for each in sent) <= 4096 // 2 * 3
    assert all(text in "".join(sent) for text in (*said, *WISHES))


def test_a_model_table_alone_sends_no_brief(owner, ask):
    assert ask(answer(), command=["history"])[2] == []


def test_an_agent_that_is_absent_is_a_warning(owner, unreflected, monkeypatch, home):
    monkeypatch.setenv("PATH", str(home / "empty"))
    code, _, err = unreflected("history", "--with", "claude")
    assert code == 0 and "`claude` is not on your PATH" in err


def test_show_prompt_sends_nothing(owner, ask):
    out, _, sent = ask(answer(), command=["history", "--with", "model", "--show-prompt"])
    assert WISHES[0] in out and sent == []


def test_a_log_in_which_a_model_found_nothing_is_no_longer_unread(owner, ask):
    write(
        owner[0] / "memory/log/day.md",
        "Heute haben wir lange an der Kasse gearbeitet und viel geredet.\n",
    )
    assert json.loads(ask(answer(), command=["reflect"])[0])["unread_logs"]
    assert not json.loads(ask(answer(), command=["reflect", "--with", "model"])[0])["unread_logs"]


def test_reflect_sends_the_logs_and_then_the_sessions(owner, ask):
    write(owner[0] / "memory/log/day.md", "Vor den Tests die Datenbank starten.\n")
    lesson = proposal([{"log": "memory/log/day.md", "quote": "die Datenbank starten"}])
    out, _, (logs, sessions) = ask(answer(lesson), answer(), command=["reflect", "--with", "model"])
    assert "Vor den Tests" in logs and WISHES[0] in sessions
    assert authors(out) == ["model"]
