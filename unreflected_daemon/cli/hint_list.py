"""The part of `fix list` that says how hints have fared."""

from __future__ import annotations

from unreflected_daemon.app.hint_worth import HintStatus
from unreflected_daemon.cli import preview
from unreflected_daemon.cli.screen import screen
from unreflected_daemon.report.terminal import BOLD, RED, clip
from unreflected_daemon.support.text import plural


def hint_document(status: HintStatus) -> dict[str, object]:
    named = {"id": status.id, "title": status.title, "project": status.project}
    return {**named, **status.worth._asdict(), "offered": status.offered}


def print_hints(statuses: list[HintStatus]) -> None:
    if not statuses:
        return
    given = plural(sum(status.worth.given for status in statuses), "hint")
    print(f"\n{given} given, {sum(s.worth.succeeded for s in statuses)} followed by success:")
    for name, title, _, worth, offered in statuses:
        terminal, indent = screen(), len(name) + 2
        print(f"{terminal.paint(name, BOLD)}  {clip(title, terminal.width - indent)}")
        preview.say(f"{worth.given} given, {worth.succeeded} followed by success", indent)
        if worth.withdrawn:
            preview.say("withdrawn: its cure has stopped working", indent, RED)
        elif offered:
            rule = f"`unreflected fix apply {name}` makes it a rule."
            preview.say(f"It keeps being needed: {rule}", indent)
