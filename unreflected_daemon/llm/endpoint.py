"""A model behind an OpenAI-compatible `/chat/completions`."""

from __future__ import annotations

import http.client
import ipaddress
import json
import os
import time
import urllib.error
import urllib.request
from typing import Any
from urllib.parse import urlsplit

from unreflected_daemon import __version__
from unreflected_daemon.llm.errors import BadAnswer, ModelError
from unreflected_daemon.llm.limits import ANSWER_BYTES, excerpt, too_large, too_slow
from unreflected_daemon.support.config import ModelSettings
from unreflected_daemon.support.errors import cause

_ADVICE = {401: "check api_key_env", 403: "check api_key_env", 404: "check url and name"}


class _OnlyThought(BadAnswer):
    """A thinking model used up its tokens before it began to answer."""


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """The key and the prompt go to the configured address and to no other."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def chat_url(url: str) -> str:
    """The full address, from a bare host, a base such as `…/v1`, or the full address itself."""
    try:
        parts = urlsplit(url.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or parts.username:
        raise ModelError("url under [model] must look like http://localhost:11434/v1")
    base = parts.path.rstrip("/").removesuffix("/chat/completions") if parts.path[1:] else "/v1"
    return parts._replace(path=f"{base}/chat/completions", fragment="").geturl()


def complete(prompt: str, settings: ModelSettings) -> str:
    deadline = time.monotonic() + settings.timeout
    # The half of the context that a prompt leaves free, which also ends a model that loops.
    tuning: dict[str, object] = {"temperature": 0.3, "max_tokens": settings.context // 2}
    try:
        return _attempt(prompt, settings, tuning, deadline)
    except _OnlyThought:
        return _attempt(prompt, settings, tuning | {"reasoning_effort": "none"}, deadline)


def _attempt(
    prompt: str, settings: ModelSettings, tuning: dict[str, object], deadline: float
) -> str:
    url, key = chat_url(settings.url), _key(settings)
    host = urlsplit(url).netloc
    request = {"model": settings.name, "messages": [{"role": "user", "content": prompt}]}
    try:
        status, body = _post(url, key, request | tuning, deadline)
        if status == 400 and any(name.encode() in body for name in tuning):
            # Some hosted reasoning models accept none of these settings.
            status, body = _post(url, key, request, deadline)
    except (OSError, ValueError, http.client.HTTPException) as error:
        reason = error.reason if isinstance(error, urllib.error.URLError) else error
        if isinstance(reason, TimeoutError):
            raise too_slow(settings.timeout) from None
        why = cause(reason) if isinstance(reason, BaseException) else reason
        problem = f"no answer from {host}{excerpt(why)}"
        raise ModelError(problem, advice="start the server, or check url") from None
    if status != 200:
        raise _refusal(host, status, body.replace(key.encode(), b"...") if key else body)
    return _content(body, host)


def _refusal(host: str, status: int, body: bytes) -> ModelError:
    problem = f"{host} answered {status}{excerpt(_complaint(body))}"
    if status == 402 or b"insufficient_quota" in body:  # OpenAI sends that one as a 429
        return ModelError(f"{problem}; the account is out of credit, so waiting will not help")
    if status == 429 or status >= 500:
        return ModelError(f"{problem}; try again later")
    return ModelError(problem, advice=_ADVICE.get(status, "check the settings"))


def _key(settings: ModelSettings) -> str:
    if not settings.api_key_env:
        return ""
    key = os.environ.get(settings.api_key_env, "").strip()
    if not (key and key.isascii() and key.isprintable()):
        # The name is not repeated: people paste the key itself there.
        raise ModelError("the variable that api_key_env names under [model] holds no key; set it")
    return key


def _is_local(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _post(url: str, key: str, document: object, deadline: float) -> tuple[int, bytes]:
    headers = {"Content-Type": "application/json", "User-Agent": f"unreflected/{__version__}"}
    if key:
        headers["Authorization"] = f"Bearer {key}"
    # What is meant for this machine must not leave it by way of a proxy.
    proxies = urllib.request.ProxyHandler({} if _is_local(urlsplit(url).hostname or "") else None)
    request = urllib.request.Request(url, json.dumps(document).encode(), headers)
    try:
        response = urllib.request.build_opener(proxies, _NoRedirects).open(
            request, timeout=_seconds_left(deadline)
        )
    except urllib.error.HTTPError as error:
        response = error
    with response:
        body = b""
        while chunk := response.read1(65536):
            body += chunk
            _seconds_left(deadline)  # the socket's own timeout starts again with every byte
            if len(body) > ANSWER_BYTES:
                raise too_large()
        return response.status, body


def _seconds_left(deadline: float) -> float:
    if (left := deadline - time.monotonic()) <= 0:
        raise TimeoutError
    return left


def _complaint(body: bytes) -> str:
    try:
        error = json.loads(body)["error"]
        return str(error["message"] if isinstance(error, dict) else error)
    except (ValueError, LookupError, TypeError, RecursionError):
        return ""


def _content(body: bytes, host: str) -> str:
    try:
        choice = json.loads(body)["choices"][0]
        finish, message = choice.get("finish_reason"), choice["message"]
        content: Any = message.get("content") or ""
        if not isinstance(content, str):
            content = "".join(block["text"] for block in content if block["type"] == "text")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        problem = f"{host} did not answer as an OpenAI-compatible server does"
        raise ModelError(problem, advice="check url") from None
    if finish == "content_filter" or message.get("refusal"):
        raise BadAnswer("the model refused")
    if finish == "length":
        if not content.strip() or ("<think>" in content and "</think>" not in content):
            raise _OnlyThought("the model thought until it was cut off", advice="raise context")
        raise BadAnswer("the model's answer was cut off", advice="raise context")
    return str(content)
