import os

import pytest

from tests.agents.cases import project_with, shown
from unreflected_daemon.agents.disk import SIZE_LIMIT
from unreflected_daemon.app.workspace import load_workspace, load_workspaces

CLAUDES = ["CLAUDE.md", ".claude/CLAUDE.md", ".claude/rules/a.md", "CLAUDE.local.md"]
USERS = ["~/.claude/CLAUDE.md", "~/.codex/AGENTS.md"]
OVERRIDES = ["~/.codex/AGENTS.override.md", "AGENTS.override.md"]


@pytest.mark.parametrize(
    ("agent", "present", "loaded"),
    [
        ("claude", [*CLAUDES, *USERS, "AGENTS.md"], [USERS[0], *CLAUDES]),
        ("claude", ["AGENTS.md", USERS[0]], [USERS[0], "AGENTS.md"]),
        ("claude", ["AGENTS.md", "CLAUDE.local.md"], ["CLAUDE.local.md"]),
        ("claude", ["AGENTS.md", "~/dev/CLAUDE.md"], ["~/dev/CLAUDE.md"]),
        ("codex", [*CLAUDES, *USERS, "AGENTS.md", "~/dev/AGENTS.md"], [USERS[1], "AGENTS.md"]),
        ("codex", [*OVERRIDES, *USERS, "AGENTS.md"], OVERRIDES),
        ("opencode", [*CLAUDES, *USERS, "AGENTS.md"], [USERS[0], "AGENTS.md"]),
        ("opencode", CLAUDES, ["CLAUDE.md"]),
        ("cursor", ["AGENTS.md", ".cursor/rules/a.md", ".cursor/rules/b.mdc"], ["AGENTS.md"]),
    ],
)
def test_what_an_agent_starts_with(home, agent, present, loaded):
    workspace = project_with(home, present, agent)
    assert shown(workspace, workspace.instructions) == loaded
    assert all(each.modified for each in workspace.instructions)
    aside = shown(workspace, (*workspace.unloaded, *workspace.on_demand))
    assert {name for name in present if name[0] != "~"} <= {*loaded, *aside}
    assert not set(aside) & set(loaded)


def test_a_file_that_is_not_loaded_says_why(home):
    project = project_with(home, ["AGENTS.md", "CLAUDE.local.md"]).root
    codex, claude = load_workspaces(project, ["claude", "codex", "madz", "codex"])
    assert [each.reason for each in claude.unloaded] == [
        "CLAUDE.local.md hides it from Claude Code"
    ]
    assert [each.reason for each in codex.unloaded] == ["Codex does not read this file"]


def test_imports_are_followed_four_hops_but_not_out_of_code(home):
    text = "See @~/team.md and @1.md\n`x @no.md`\n```\n@no.md\n```\n<!-- @no.md --> @gone.md @."
    chain = {f"{n}.md": f"@{n + 1}.md @CLAUDE.md" for n in range(1, 6)}
    workspace = project_with(home, {"CLAUDE.md": text, "~/team.md": "", "no.md": "", **chain})
    assert shown(workspace, workspace.instructions) == ["CLAUDE.md", "~/team.md", *list(chain)[:4]]
    assert not workspace.warnings


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_a_file_with_two_names_is_one_file(home, link):
    root = project_with(home, ["AGENTS.md"]).root
    link(f"{root}/AGENTS.md", f"{root}/CLAUDE.md")
    workspace = load_workspace(root, [])
    assert (shown(workspace, workspace.instructions), workspace.unloaded) == (["CLAUDE.md"], ())


def test_scoped_rules_and_subfolders_are_loaded_on_demand(home):
    scoped = '\ufeff---\r\npaths:\r\n  - "*.py"\r\n---\r\n- Rule.\r\n'.encode()
    files = {".claude/rules/py.md": scoped, "a/b/CLAUDE.md": "", "node_modules/c/CLAUDE.md": ""}
    workspace = project_with(home, files)
    assert shown(workspace, workspace.on_demand) == [".claude/rules/py.md", "a/b/CLAUDE.md"]
    assert not workspace.instructions


@pytest.mark.parametrize(("settings", "lines"), [("", 512), ("project_doc_max_bytes = 640", 10)])
def test_codex_stops_at_its_limit(home, settings, lines):
    files = {"AGENTS.md": (b"x" * 62 + b"\r\n") * 600, "~/.codex/config.toml": settings}
    workspace = project_with(home, files, "codex")
    assert workspace.instructions[0].text.count("\n") == lines
    (rest,) = workspace.unloaded
    assert (rest.line, rest.document.text.count("\n")) == (lines + 1, 600)


def test_files_that_cannot_be_read_are_named_and_the_rest_is_loaded(home):
    files = {"CLAUDE.md": "x" * (SIZE_LIMIT + 1), "CLAUDE.local.md/x": "", CLAUDES[2]: "- A."}
    workspace = project_with(home, files)
    assert shown(workspace, workspace.instructions) == [CLAUDES[2]]
    assert {workspace.shown(each.path): each.message for each in workspace.warnings} == {
        "CLAUDE.md": "is larger than the limit of 5 MB; it is left out",
        "CLAUDE.local.md": "is a folder; it is left out",
    }


def test_a_secret_is_taken_out_and_lines_keep_their_numbers(home):
    key = "-----BEGIN PRIVATE KEY-----\nabc\n-----END PRIVATE KEY-----\n- Rule."
    (document,) = project_with(home, {"CLAUDE.md": key}).instructions
    assert document.text.split("\n") == ["[REDACTED]", "", "", "- Rule."]
