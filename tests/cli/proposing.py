"""A project whose owner keeps asking for one thing in other words, and answers to its brief."""

import json
import time

from tests.cli.fix_workspace import store_of, transcript
from tests.helpers import write

WISHES = ("where is the browser check?", "you forgot to click through it", "试过在浏览器里点一遍吗")
RULE = "- Click through a changed page in the browser before you report it done."


def talk(project, text, days_ago, *calls):
    """A session that opens with this message. Gives its id."""
    path = transcript(store_of(project), project, time.time() - days_ago * 86400, *calls)
    first, *rest = path.read_text().splitlines()
    opening = json.loads(first)
    opening["message"]["content"] = text
    write(path, "".join(f"{line}\n" for line in (json.dumps(opening), *rest)))
    return path.stem


def nagged(home):
    """The project, and the evidence."""
    project = home / "app"
    (project / ".git").mkdir(parents=True)
    write(
        project / "CLAUDE.md", "# App\n\n## Testing\n\n- Keep tests fast.\n\n## Style\n\n- Tabs.\n"
    )
    ids = [talk(project, wish, 9 - n, ("make test", "ok")) for n, wish in enumerate(WISHES)]
    return project, [{"session": one[:8], "quote": w} for one, w in zip(ids, WISHES, strict=True)]


def fix(artifact="docs", **change):
    change = {"path": "CLAUDE.md", "section": "Testing", "draft": RULE} | change
    return {"artifact": artifact, "why": "It says when.", "changes": [change]}


def proposal(evidence, **fields):
    return {
        "kind": "correction",
        "title": "Pages are reported done without being opened",
        "what_happened": "The owner had to ask.",
        "root_cause": "Nothing says so.",
        "evidence": evidence,
        "fix": fix(),
    } | fields


def answer(*proposals, **more):
    return json.dumps({"version": 1, "proposals": proposals, **more})
