"""A loopback server that answers as an OpenAI-compatible endpoint, however a test scripts it."""

import contextlib
import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from unreflected_daemon.support.config import ModelSettings


def completion(content, finish="stop", **extra):
    message = {"role": "assistant", "content": content, **extra}
    return 200, {"choices": [{"message": message, "finish_reason": finish}]}


def printing(text):
    """A command that answers with `text`."""
    return ModelSettings(command=(sys.executable, "-c", f"print({text!r})"))


@contextlib.contextmanager
def serving(*answers):
    """Gives the answers in turn, then the last again. `None` is no answer at all."""
    finished = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.requests.append({"path": self.path, "headers": self.headers, "body": body})
            answer = answers[min(len(server.requests), len(answers)) - 1]
            if answer is None:
                finished.wait()
                return
            status, document = answer
            data = document if isinstance(document, bytes) else json.dumps(document).encode()
            self.send_response(status)
            self.send_header("Location", f"{server.url}/elsewhere")
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            with contextlib.suppress(OSError):
                self.wfile.write(data)

        do_GET = do_POST

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.settings = ModelSettings(url=server.url, name="tiny")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            finished.set()
            server.shutdown()
