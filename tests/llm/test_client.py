import sys

import psutil
import pytest

from tests.helpers import wait_for
from tests.llm.server import completion, printing, serving
from unreflected_daemon.llm.client import ask, outgoing
from unreflected_daemon.llm.endpoint import chat_url
from unreflected_daemon.llm.errors import BadAnswer, ModelError
from unreflected_daemon.sessions.model import MODEL_CALL_MARK
from unreflected_daemon.support.config import ModelSettings


def python(code, **fields):
    return ModelSettings(command=(sys.executable, "-c", code), **fields)


def test_a_prompt_leaves_marked_and_redacted():
    secret = "ghp_" + "a1B2c3D4e5" * 4
    prompt = outgoing(f"the token {secret} failed \x1b[2J")
    assert prompt.startswith(MODEL_CALL_MARK)
    assert secret not in prompt
    assert "\x1b" not in prompt


@pytest.mark.parametrize("tail", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_every_usual_spelling_of_the_address(tail):
    assert chat_url(f"http://localhost:11434{tail}") == "http://localhost:11434/v1/chat/completions"


@pytest.mark.parametrize(
    "url", ["localhost:11434", "file:///v1", "http://", "http://a:b/", "http://["]
)
def test_an_unusable_address_is_named(url):
    with pytest.raises(ModelError, match="must look like"):
        chat_url(url)


def test_an_endpoint_gets_the_prompt_the_name_and_the_key(monkeypatch):
    monkeypatch.setenv("KEY", "opensesame\n")
    with serving(completion("<think>hm</think>\nFine.")) as server:
        assert ask("hello", server.settings._replace(api_key_env="KEY")) == "Fine."
    (request,) = server.requests
    assert request["path"] == "/v1/chat/completions"
    assert request["headers"]["Authorization"] == "Bearer opensesame"
    assert request["body"]["model"] == "tiny"
    assert request["body"]["messages"] == [{"role": "user", "content": "hello"}]


def test_a_missing_key_sends_nothing():
    with serving(completion("Fine.")) as server, pytest.raises(ModelError, match="holds no key"):
        ask("hello", server.settings._replace(api_key_env="UNSET"))
    assert server.requests == []


def test_a_key_that_the_server_repeats_is_not_shown(monkeypatch):
    monkeypatch.setenv("KEY", "opensesame")
    refusal = 401, {"error": {"message": "opensesame is wrong"}}
    with serving(refusal) as server, pytest.raises(ModelError, match="api_key_env") as caught:
        ask("hello", server.settings._replace(api_key_env="KEY"))
    assert "opensesame" not in str(caught.value)


def test_a_local_endpoint_is_not_reached_through_a_proxy(monkeypatch):
    with serving(completion("Proxy.")) as proxy, serving(completion("Direct.")) as server:
        monkeypatch.setenv("http_proxy", proxy.url)
        assert ask("hello", server.settings) == "Direct."


def test_settings_that_a_server_rejects_are_dropped():
    rejected = 400, {"error": {"message": "Unsupported parameter: 'max_tokens'"}}
    with serving(rejected, completion([{"type": "text", "text": "Fine."}])) as server:
        assert ask("hello", server.settings) == "Fine."
    assert set(server.requests[1]["body"]) == {"model", "messages"}


@pytest.mark.parametrize(
    ("answer", "kind", "reason"),
    [
        (completion("It was", finish="length"), BadAnswer, "cut off"),
        (completion(None, refusal="No."), BadAnswer, "refused"),
        (completion("", finish="content_filter"), BadAnswer, "refused"),
        (completion("I'm sorry, but I can't help."), BadAnswer, "refused"),
        (completion("<think>and on and on"), BadAnswer, "empty"),
        (completion("x" * 1_100_000), BadAnswer, "larger than"),
        ((200, b"<html>"), ModelError, "OpenAI-compatible"),
        ((200, {"choices": []}), ModelError, "OpenAI-compatible"),
        ((404, {"error": "no such model"}), ModelError, r"404 \(no such model\); check url and"),
        ((429, {"error": {"code": "insufficient_quota"}}), ModelError, "waiting will not help"),
        ((402, b""), ModelError, "out of credit"),
        ((429, {"error": {"code": "rate_limit_exceeded"}}), ModelError, "429; try again later"),
        ((503, b""), ModelError, "try again later"),
        ((302, b""), ModelError, "answered 302"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_endpoints_failure_is_explained(answer, kind, reason):
    with serving(answer) as server, pytest.raises(ModelError, match=reason) as caught:
        ask("hello", server.settings)
    assert type(caught.value) is kind
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "thinking",
    [
        "<think>Hm.</think>",
        "Hm.\n</think>\n\n",
        "Thinking...\r\nHm.\r\n...done thinking.\r\n\r\n",
    ],
)
def test_thinking_is_no_part_of_the_answer(thinking):
    answer = 'It printed "</think>".'
    assert ask("hello", printing(thinking + answer)) == answer


@pytest.mark.parametrize("content", ["", "<think>Hm"])
def test_a_model_that_only_thinks_is_asked_once_more_not_to(content):
    thought = completion(content, finish="length", reasoning="Hm")
    with serving(thought, completion("Fine."), thought) as server:
        assert ask("hello", server.settings._replace(context=9000)) == "Fine."
        with pytest.raises(BadAnswer, match="thought until it was cut off; raise context"):
            ask("hello", server.settings)
    sent = [(r["body"]["max_tokens"], r["body"].get("reasoning_effort")) for r in server.requests]
    assert sent == [(4500, None), (4500, "none"), (2048, None), (2048, "none")]


def test_a_silent_endpoint_times_out():
    with serving(None) as server, pytest.raises(ModelError, match=r"within 0\.2 s"):
        ask("hello", server.settings._replace(timeout=0.2))


def test_a_stopped_server_is_named():
    with serving(None) as server:
        pass
    with pytest.raises(ModelError, match="start the server"):
        ask("hello", server.settings)


def test_a_command_reads_the_prompt_in_an_empty_folder():
    code = "import os, sys; print(sys.stdin.read().upper(), os.listdir())"
    assert ask("héllo", python(code)) == "HÉLLO []"


def test_a_command_need_not_read_its_prompt():
    assert ask("x" * 200_000, printing("Fine.")) == "Fine."


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        (ModelSettings(command=("~/absent",)), "cannot run ~/absent"),
        (python("raise SystemExit('not logged in')"), r"exited with 1 \(not logged in\)"),
        (python("pass"), "empty"),
        (python("print('x' * 2_000_000)"), "larger than"),
    ],
)
def test_a_commands_failure_is_explained(settings, reason):
    with pytest.raises(ModelError, match=reason):
        ask("hello", settings)


def test_a_slow_command_is_ended_with_its_children(home):
    script = f"sleep 600 & echo $! > '{home}/child'; wait"
    with pytest.raises(ModelError, match="within 1 s"):
        ask("hello", ModelSettings(command=("sh", "-c", script), timeout=1))

    def ended():
        try:
            return psutil.Process(int((home / "child").read_text())).status() == "zombie"
        except psutil.NoSuchProcess:
            return True

    assert wait_for(ended)
