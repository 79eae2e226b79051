"""A user's machine in small: a home, a git project, the installed product and one real client."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

from tests.clients.ageing import age
from tests.clients.catalogue import RIPGREP
from tests.clients.model import ScriptedModel
from tests.clients.namespace import Namespace
from tests.helpers import NO_AGENTS, isolated_environment, write

_PRODUCT = Path(sys.executable).parent
# Of the slowest client on a busy machine. It only bounds a hang.
_PATIENCE = 150


class Box:
    def __init__(self, root, client):
        self.client = client
        self.home = root / "home"
        self.project = self.home / "shop"
        self.bin = root / "bin"
        self._namespace = Namespace()
        self.model = ScriptedModel(self._namespace.listener)
        self.environment = isolated_environment(self.home) | {
            "PATH": f"{self.bin}:{NO_AGENTS}:/usr/bin:/bin",
            "TMPDIR": str(root / "tmp"),
            "SHELL": "/bin/bash",
        }

    def prepare(self):
        os.mkdir(self.environment["TMPDIR"])
        self.bin.mkdir()
        (self.bin / self.client.agent).symlink_to(self.client.binary)
        (self.bin / "unreflected").symlink_to(_PRODUCT / "unreflected")
        (self.bin / "python3").symlink_to(Path(sys.executable).resolve())
        (self.bin / "rg").symlink_to(RIPGREP)
        # Codex runs commands in a login shell, which sets PATH anew.
        self.write("~/.profile", f"export PATH={shlex.quote(self.environment['PATH'])}\n")
        self.write("~/.gitconfig", "[user]\nname = test\nemail = test@example.invalid\n")
        self.write("README.md", "# Shop\n")
        self.run("sh", "-c", "git init -q && git add . && git commit -qm Start")
        self.client.prepare(self)

    def close(self):
        self._namespace.close()
        self.model.close()

    def path(self, name):
        """`~/…` is in the home, and any other name in the project."""
        return self.home / name[2:] if name.startswith("~/") else self.project / name

    def write(self, name, content):
        """A dict is written as JSON, and a text that opens with `#!` can be run."""
        text = json.dumps(content, indent=2) if isinstance(content, dict) else content
        path = write(self.path(name), text)
        path.chmod(0o755 if text.startswith("#!") else 0o644)
        return path

    def run(self, *words, stdin="", cwd=".", check=True):
        command = self._namespace.command(words, self.path(cwd), self.environment)
        done = subprocess.run(
            command, input=stdin, capture_output=True, text=True, timeout=_PATIENCE
        )
        if self.model.errors:
            raise self.model.errors.pop()
        assert not (check and done.returncode), f"{words} failed:\n{done.stdout}\n{done.stderr}"
        return done

    def unreflected(self, *arguments, **options):
        return self.run("unreflected", *arguments, **options)

    def json(self, *arguments):
        """What a command of ours prints with `--json`."""
        return json.loads(self.unreflected(*arguments, "--json").stdout)

    def session(self, prompt, *steps, flags=(), cwd="."):
        """One headless session in which the model takes these steps. Returns its requests."""
        requests = self.model.script(*steps)
        *command, last = self.client.turn(prompt)
        done = self.run(*command, *flags, last, cwd=cwd)
        assert not self.model.steps, f"the session ended early:\n{done.stdout}\n{done.stderr}"
        return requests

    def let_days_pass(self, days=1):
        """All sessions so far become this much older."""
        age(self.home, days)
