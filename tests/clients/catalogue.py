"""The real clients: where npm puts each, how it finds our model, and what it calls things."""

import json
import os
import platform
from pathlib import Path

from tests.clients.wire import Call

_HERE = Path(__file__).parent
_MODULES = Path(os.environ.get("UNREFLECTED_TEST_CLIENTS") or _HERE).resolve() / "node_modules"
_PINS = json.loads((_HERE / "package.json").read_text())["dependencies"]
_PLATFORM = "linux-arm64" if platform.machine() == "aarch64" else "linux-x64"
_CODEX = f"@openai/codex-{_PLATFORM}/vendor/{platform.machine()}-unknown-linux-musl"
# OpenCode would download ripgrep. Codex brings one.
RIPGREP = _MODULES / _CODEX / "codex-path/rg"
KEY = "a-dummy-key-that-opens-nothing"


class Client:
    name: str  # in test ids
    agent: str  # the program's name, which is also ours for it
    package: str
    binary: Path
    instructions = "AGENTS.md"

    def why_absent(self):
        manifest, pin = _MODULES / self.package / "package.json", _PINS[self.package]
        if self.binary.exists() and json.loads(manifest.read_text())["version"] == pin:
            return ""
        return f"{self.package} {pin} is not in {_MODULES}; tests/clients/run installs it"


class Claude(Client):
    name = agent = "claude"
    package = "@anthropic-ai/claude-code"
    binary = _MODULES / f"{package}-{_PLATFORM}/claude"
    instructions = "CLAUDE.md"

    def prepare(self, box):
        box.environment |= {
            "ANTHROPIC_BASE_URL": box.model.url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_TMPDIR": box.environment["TMPDIR"],
        }
        trusted = {str(box.project): {"hasTrustDialogAccepted": True}}
        box.write("~/.claude.json", {"hasCompletedOnboarding": True, "projects": trusted})

    def turn(self, prompt):
        allowed = "--allowedTools=Bash,Read,Edit,Write,Skill"
        return ["claude", "--permission-mode=default", allowed, "--print", prompt]

    def shell(self, command):
        return Call("Bash", {"command": command})

    def skill(self, name):
        return Call("Skill", {"skill": name})


class Codex(Client):
    """With a model that it does not know, Codex offers its tools directly."""

    name = agent = "codex"
    package = "@openai/codex"
    binary = _MODULES / _CODEX / "bin/codex"
    model = "scripted"

    def prepare(self, box):
        box.environment["MODEL_KEY"] = KEY
        # The sandbox lets it write in the project and in TMPDIR, as it does for a user.
        settings = f"""\
model = "{self.model}"
model_provider = "loopback"
sandbox_mode = "workspace-write"
sandbox_workspace_write.exclude_slash_tmp = true
check_for_update_on_startup = false
analytics.enabled = false
projects.{json.dumps(str(box.project))}.trust_level = "trusted"

[model_providers.loopback]
name = "Loopback"
base_url = "{box.model.url}/v1"
env_key = "MODEL_KEY"
"""
        box.write("~/.codex/config.toml", settings)

    def turn(self, prompt):
        return ["codex", "exec", prompt]

    def shell(self, command):
        return Call("exec_command", {"cmd": command})

    def skill(self, name):
        return self.shell(f"cat ~/.agents/skills/{name}/SKILL.md")


class CodexWithScripts(Codex):
    """Its default model calls every tool from JavaScript."""

    name = "codex-scripts"
    model = "gpt-6.3-astra"

    def shell(self, command):
        return Call("exec", f"text(await tools.exec_command({json.dumps({'cmd': command})}))")


class OpenCode1(Client):
    name, agent = "opencode1", "opencode"
    package = "opencode-ai"
    binary = _MODULES / f"opencode-{_PLATFORM}/bin/opencode"

    def prepare(self, box):
        downloads = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        box.environment |= {f"OPENCODE_DISABLE_{each}": "1" for each in downloads}
        box.environment["npm_config_offline"] = "true"  # or it waits for its plugins' types
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{box.model.url}/v1", "apiKey": KEY},
            "models": {"scripted": {}},
        }
        settings = {"model": "loopback/scripted", "provider": {"loopback": provider}}
        box.write("~/.config/opencode/opencode.json", settings)

    def turn(self, prompt):
        # Without a title it asks the model for one, which would take a step of the script.
        return ["opencode", "run", "--title", prompt[:50], prompt]

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run a command"})

    def skill(self, name):
        return Call("skill", {"name": name})


class OpenCode2(OpenCode1):
    name = "opencode2"
    package = "@opencode/cli"
    binary = _MODULES / f"{package}-{_PLATFORM}/bin/opencode"

    def shell(self, command):
        return Call("shell", {"command": command})

    def skill(self, name):
        return Call("skill", {"id": name})


CLIENTS = {
    client.name: client
    for client in (Claude(), Codex(), CodexWithScripts(), OpenCode1(), OpenCode2())
}
