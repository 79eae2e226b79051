"""A model that says what a test scripts, and keeps every request that reached it."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import urlsplit

from tests.clients.wire import STREAMS


class Failure(NamedTuple):
    """The provider answers with an HTTP error, to this request and to every retry."""

    status: int
    error: dict


def _texts(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)


def _tool_names(holder):
    for tool in holder.get("tools") or ():
        if "tools" in tool:  # a namespace
            yield from _tool_names(tool)
        else:
            yield tool.get("function", tool).get("name") or tool["type"]


class Request:
    """One request, whichever API it came by. `"words" in request` looks through all of it."""

    def __init__(self, body):
        self.body = body
        self.items = body.get("messages") or body["input"]
        self.text = "\n".join(_texts(body))

    def __contains__(self, words):
        return words in self.text

    def __repr__(self):
        return f"<request with {len(self.items)} items, ending in {self.news[-600:]!r}>"

    @property
    def tools(self):
        return {name for holder in (self.body, *self.items) for name in _tool_names(holder)}

    @property
    def skills(self):
        """The names that are listed as the clients list skills: in tags, or as `- name: …`."""
        return set(re.findall(r"(?:<name>|^- )([\w:-]+)(?:</name>|: )", self.text, re.MULTILINE))

    @property
    def news(self):
        """The text since the model last spoke: a tool's result, and what hooks added to it."""
        spoken = [
            index
            for index, item in enumerate(self.items)
            if item.get("role") == "assistant" or item.get("type", "").endswith("_call")
        ]
        return "\n".join(_texts(self.items[max(spoken, default=-1) + 1 :]))


class ScriptedModel:
    """Each request takes the next step: a text, a `Call`, a `Failure`, or a function from the
    `Request` to one of those. Past the last step, the model says "Done."
    """

    def __init__(self, listener):
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self.requests, self.steps, self.errors = [], [], []
        self._server = ThreadingHTTPServer(None, _Handler, bind_and_activate=False)
        self._server.socket.close()
        self._server.socket, self._server.model = listener, self
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def script(self, *steps):
        """Start afresh, and return the list that the coming requests go to."""
        self.requests, self.steps = [], list(steps)
        return self.requests

    def reply(self, request):
        self.requests.append(request)
        step = self.steps.pop(0) if self.steps else "Done."
        if isinstance(step, Failure):
            self.steps.insert(0, step)
        try:
            return step(request) if callable(step) else step
        except Exception as error:  # raised again in the test's own thread
            self.errors.append(error)
            return "The script failed."

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if not (stream := STREAMS.get(urlsplit(self.path).path)):
            return self.send_error(404)
        request = Request(json.loads(body))
        reply = self.server.model.reply(request)
        if isinstance(reply, Failure):
            document = json.dumps({"type": "error", "error": reply.error})
            return self._send(reply.status, "application/json", document)
        return self._send(200, "text/event-stream", "".join(stream(reply, request.body["model"])))

    def do_GET(self):
        self.send_error(404)

    def _send(self, status, kind, text):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass
