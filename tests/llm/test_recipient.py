"""With stand-ins that report how they were started. tests/clients proves the real ones."""

import json
import sys

import pytest

from tests.helpers import write
from tests.llm.server import completion, serving
from unreflected_daemon.llm.errors import ModelError
from unreflected_daemon.llm.recipient import recipient
from unreflected_daemon.support.config import ModelSettings

STAND_IN = """#!{python}
import json, os, sys
answers = {answers!r}
if sys.argv[1] in answers:
    print(answers[sys.argv[1]])
else:
    print(json.dumps({{"words": sys.argv[1:], "environment": dict(os.environ)}}))
"""


@pytest.fixture
def install(home, monkeypatch):
    """Nothing but what this installs is on the PATH."""
    monkeypatch.setenv("PATH", str(home / "bin"))

    def install(name, answers=None, source=STAND_IN):
        script = source.format(python=sys.executable, answers=answers or {})
        write(home / "bin" / name, script).chmod(0o755)

    return install


def started(*command):
    return json.loads(recipient("model", ModelSettings(command=command)).ask("Hello"))


def test_it_says_how_much_goes_to_whom_and_sends_that_much():
    with serving(completion("Fine.")) as server:
        whom = recipient("model", server.settings)
        said = whom.announcement(["a " * 600, "password=hunter2hunter2"])
        assert server.requests == []
        assert [whom.ask("a " * 600), whom.ask("password=hunter2hunter2")] == ["Fine."] * 2
    sent = "".join(each["body"]["messages"][0]["content"] for each in server.requests)
    host = server.url.split("/")[2]
    assert said == f"Sending {len(sent):,} characters, redacted, to tiny at {host}, in 2 parts."
    assert "hunter2" not in sent
    assert ["raise `context`" in whom.announcement(["a"] * n) for n in (10, 11)] == [False, True]


def test_an_agent_takes_ten_pages_and_a_model_what_its_context_allows(install):
    install("claude")
    assert recipient("claude", None).capacity > 10 * 24_000
    small = ModelSettings(command=("llm",))
    assert recipient("model", small).capacity == 6144
    assert recipient("model", small._replace(context=32768)).capacity == 8 * 6144


@pytest.mark.parametrize(("choice", "reason"), [("codex", "not on your PATH"), ("model", "no ")])
def test_an_absent_recipient_is_named_before_anything_is_sent(install, choice, reason):
    with pytest.raises(ModelError, match=reason):
        recipient(choice, None)


def test_an_agents_failure_is_not_blamed_on_the_settings(install):
    install("claude", source="#!{python}\nraise SystemExit('x' * 2**21 + '\\nNot logged in')")
    with pytest.raises(ModelError, match=r"^claude exited with 1 \(Not logged in\)$"):
        recipient("claude", None).ask("Hello")


def test_a_users_own_command_keeps_its_choices(install, home):
    install("claude")
    call = started("env", "A=b=c", f"{home}/bin/claude", "-p", "--model", "haiku", "--safe-mode")
    assert call["words"][:3] == ["-p", "--model", "haiku"]
    assert (call["words"].count("--safe-mode"), call["words"][-2:]) == (1, ["--tools", ""])
    assert call["environment"]["A"] == "b=c"
    assert call["environment"]["CLAUDE_CODE_DISABLE_ATTACHMENTS"] == "1"


def test_another_program_is_started_as_written(install):
    install("llm")
    assert started("llm", "-m", "claude")["words"] == ["-m", "claude"]


def test_codex_is_told_only_of_features_that_it_knows(install):
    install("codex", {"features": "shell_tool stable true", "mcp": '[{"name": "a.b"}]'})
    words = started("codex", "exec")["words"]
    assert [word for word in words if word.startswith("--disable")] == ["--disable=shell_tool"]
    assert '--config=mcp_servers={"a.b"={enabled=false}}' in words


def test_what_defuses_a_mention_is_taken_out_of_the_answer(install):
    answer = '["$\u2060HOME", "$\\u2060PATH"]'
    install("codex", {"features": "", "mcp": "[]", "exec": answer})
    assert started("codex", "exec") == ["$HOME", "$PATH"]


def test_an_agent_that_cannot_be_restrained_is_not_asked(install):
    install("codex", {"features": "", "mcp": "No servers"})
    with pytest.raises(ModelError, match="cannot switch off the tools of Codex"):
        started("codex", "exec")


def test_opencode_keeps_the_provider_of_its_inline_settings(install, monkeypatch):
    install("opencode", {"--version": "1.19.5"})
    monkeypatch.setenv("OPENCODE_CONFIG_CONTENT", '{"model": "local/m", "share": "auto"}')
    settings = json.loads(started("opencode", "run")["environment"]["OPENCODE_CONFIG_CONTENT"])
    assert (settings["model"], settings["share"]) == ("local/m", "disabled")
