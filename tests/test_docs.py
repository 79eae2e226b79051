"""The manual's examples are run, on the demo's workspace, and its links are followed."""

import json
import re
import shlex
import subprocess
import tomllib

import pexpect
import pytest

from tests.helpers import REPOSITORY, UNREFLECTED, UNREFLECTED_LOGS, isolated_environment, write
from unreflected_daemon.cli.main import COMMANDS, build_parser
from unreflected_daemon.support.config import Config, parse_config

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
# These need a service manager or a desktop. Their own tests run them; here they must parse.
NEEDS_A_DESKTOP = ("service", "doctor")


def _blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.M | re.S)
    return [text for language, text in found if language in languages]


def _examples(page):
    lines = (line for block in _blocks(page, "sh", "console") for line in block.splitlines())
    commands = (line.removeprefix("$ ") for line in lines)
    return [each for each in commands if each.startswith("unreflected") and " | " not in each]


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    base = tmp_path_factory.mktemp("docs").resolve()
    env = isolated_environment(base / "home")
    subprocess.run([*UNREFLECTED, "demo", base / "demo"], env=env, check=True, capture_output=True)
    write(base / "demo/dev/shop/memory/log/2026-03-15.225345.md", "# A log\n")
    write(base / "demo/dev/shop/answer.json", '{"proposals": []}')
    return base / "demo"


def _run(argv, workspace):
    """In a terminal, saying yes to a question with two answers and quitting a longer dialogue."""
    program = UNREFLECTED_LOGS if argv[0] == "unreflected-logs" else UNREFLECTED
    child = pexpect.spawn(
        program[0],
        [*program[1:], *argv[1:]],
        cwd=workspace / "dev/shop",
        env=isolated_environment(workspace) | {"NO_COLOR": "1"},
        encoding="utf-8",
        timeout=60,
    )
    while (asked := child.expect([pexpect.EOF, r"(?i)\[y/n\] $", r"uit[^\n]*[:?\]] $"])) > 0:
        child.sendline("y" if asked == 1 else "q")
    child.close()
    return child.exitstatus, child.before


@pytest.mark.parametrize("page", [p for p in PAGES if _examples(p)], ids=lambda page: page.name)
def test_the_examples_run(page, workspace):
    def first(key, *arguments):
        output = subprocess.check_output([workspace / "unreflected", *arguments, "--json"])
        return json.loads(output)[key][0]["id"]

    for example in _examples(page):
        argv = []
        for word in shlex.split(example, comments=True):
            if re.fullmatch(r"[0-9a-f]{8}", word):
                word = first("sessions", "sessions")
            elif re.fullmatch(r"[0-9a-f]{6}", word):
                undoing = "undo" in example
                word = first("fixes", "fix", "list") if undoing else first("findings", "history")
            word = "~/.claude/projects" if word == "PATH" else word
            argv.append(re.sub("^~", str(workspace), word))
        if argv[1] in NEEDS_A_DESKTOP:
            assert build_parser(argv[1:2]).parse_args(argv[1:]).run
            continue
        code, output = _run(argv, workspace)
        assert code == (1 if argv[0] == "unreflected-logs" and "Total:" in output else 0), output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_samples_parse_and_links_lead_somewhere(page):
    for block in _blocks(page, "json"):
        assert json.loads(block)
    for block in _blocks(page, "toml"):
        if set(tomllib.loads(block)) <= set(Config._fields):
            assert parse_config(block, page.name).warnings == ()
    for name, anchor in re.findall(r"\]\((?!http)([\w./-]*)#?([\w-]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_every_command_is_in_the_manual():
    manual = "".join(page.read_text() for page in PAGES)
    assert [name for name in COMMANDS if f"unreflected {name}" not in manual] == []
