"""The audit of the instructions: its wording, its one screen and its JSON."""

from __future__ import annotations

import functools
import os
from collections import Counter

from unreflected_daemon.advice.rule import STATES, Audit, Rule
from unreflected_daemon.report.document import fix_document
from unreflected_daemon.report.terminal import BOLD, DIM, RED, YELLOW, Terminal, clip
from unreflected_daemon.report.wording import Origin
from unreflected_daemon.support import paths
from unreflected_daemon.support.quoting import code
from unreflected_daemon.support.text import listing, plural, shorten
from unreflected_daemon.support.times import day, iso

_STYLES = {"harmful": RED, "ignored": YELLOW, "stale": YELLOW, "duplicate": ""}
_SCREEN = 24  # lines
_MOST_FILES = 2
_MOST_UNUSED = 3  # places, to fill about a line
MOST_ON_PAGE = 10
_FOR_MODEL = """\
Code could not judge {count} ({tokens:,} tokens){which}. If sessions show that one misleads, is \
ignored, repeats another or is a long procedure that few need, propose to rewrite it, merge them \
or move it into a skill, quoting where it came up. Never remove a safeguard for not coming up."""


def _shown(path: str, audit: Audit) -> str:
    inside = paths.is_within(path, audit.root)
    return os.path.relpath(path, audit.root) if inside else paths.with_tilde(path)


def headline(audit: Audit) -> str:
    if not audit.rules:
        return f"No instructions were found for {code(paths.with_tilde(audit.root))}."
    spare = f", of which {audit.spare:,} could go" if audit.spare else ""
    return f"Every session starts with about {audit.tokens:,} tokens of instructions{spare}."


def faulty(audit: Audit) -> list[Rule]:
    return [rule for rule in audit.rules if rule.state in _STYLES and not rule.dismissed]


def facts(rule: Rule, audit: Audit) -> str:
    since = f" · since {day(rule.since)}" if rule.since else ""
    return f"{_shown(rule.path, audit)}:{rule.line}{since} · {plural(rule.tokens, 'token')}"


def quoted(rule: Rule) -> str:
    """On one line, without the marks of a list or of bold type."""
    return " ".join(rule.text.replace("**", "").split()).removeprefix("- ")


def apply_command(rule: Rule, audit: Audit, origin: Origin) -> str:
    options = [f"--project {paths.as_argument(audit.root)}"] * (origin.here != audit.root)
    options += [f"--source {paths.as_argument(each)}" for each in origin.sources]
    return " ".join(("unreflected fix apply", rule.id, *options))


def summary(audit: Audit) -> list[str]:
    """What is not listed one by one."""
    unloaded = Counter((r.path, r.reason) for r in audit.rules if r.state == "unloaded")
    lines = [
        f"Not loaded: {plural(count, 'instruction')} in {code(_shown(path, audit))}. {reason}"
        for (path, reason), count in unloaded.most_common(_MOST_FILES)
    ]
    unused = [f"{_shown(r.path, audit)}:{r.line}" for r in audit.rules if r.state == "unused"]
    if unused:
        more = [f"{len(rest):,} more"] if (rest := unused[_MOST_UNUSED:]) else []
        lines.append(f"Never came up: {listing([*map(code, unused[:_MOST_UNUSED]), *more])}.")
    counted = Counter(rule.state for rule in audit.rules)
    states = listing([f"{counted[state]:,} {state}" for state in STATES if counted[state]])
    return [*lines, f"By {plural(audit.sessions, 'session')}: {states}."] if states else []


def for_model(audit: Audit) -> list[str]:
    """The brief quotes the files, so the unknown rules are told as all that is not listed."""
    unknown = [rule for rule in audit.rules if rule.state == "unknown"]
    judged = (rule for rule in audit.rules if rule.state not in ("unknown", "unloaded"))
    lines = [f"- {r.state}, {_shown(r.path, audit)}: {shorten(quoted(r), 80)}" for r in judged]
    task = _FOR_MODEL.format(
        count=plural(len(unknown), "instruction"),
        tokens=sum(rule.tokens for rule in unknown),
        which=": all but those below" * bool(lines),
    )
    return [task, *lines] if unknown else lines


def _entry(rule: Rule, audit: Audit, terminal: Terminal) -> list[str]:
    state = terminal.paint(rule.state, _STYLES[rule.state])
    said = terminal.paint(facts(rule, audit) + " · has a fix" * bool(rule.fix), "")
    return [
        "",
        f"{terminal.paint(rule.id, BOLD)}  {state}  {said}",
        "  " + terminal.paint(clip(quoted(rule), terminal.width - 2), DIM),
        *terminal.prose(rule.reason, 2),
    ]


def render(audit: Audit, terminal: Terminal, origin: Origin) -> str:
    rules, lines = faulty(audit), terminal.prose(headline(audit), style=BOLD)
    ending = terminal.prose("\n".join(summary(audit)))
    if first := next((rule for rule in rules if rule.fix), None):
        ending.append(terminal.paint(f"Next: {apply_command(first, audit, origin)}", BOLD))
    for shown, rule in enumerate(rules):
        entry = _entry(rule, audit, terminal)
        if shown and len(lines) + len(entry) + len(ending) + 3 > _SCREEN:
            lines += ["", f"… and {len(rules) - shown:,} more, in --json."]
            break
        lines += entry
    return "\n".join([*lines, "", *ending] if audit.rules else lines)


def document(audit: Audit) -> dict[str, object]:
    when = functools.cache(iso)
    rules = [
        {
            "id": rule.id,
            "path": rule.path,
            "line": rule.line,
            "text": rule.text,
            "since": when(rule.since),
            "tokens": rule.tokens,
            "state": rule.state,
            "reason": rule.reason,
            "sessions": rule.sessions,
            "fix": rule.fix and fix_document(rule.fix),
            "dismissed": rule.dismissed,
        }
        for rule in audit.rules
    ]
    return {"tokens": audit.tokens, "spare_tokens": audit.spare, "rules": rules}
