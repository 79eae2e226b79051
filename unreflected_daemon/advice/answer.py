"""The form of a model's answer to a brief. `Claim` is also stored: a field needs a default."""

from __future__ import annotations

import json
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from unreflected_daemon.agents.changes import Artifact
from unreflected_daemon.problems.problem import Kind

MOST_PROPOSALS = 50
Line = Annotated[str, Meta(pattern=r"\S", max_length=200)]
Prose = Annotated[str, Meta(pattern=r"\S", max_length=2000)]
Text = Annotated[str, Meta(max_length=10_000)]


class Cite(Struct, frozen=True, omit_defaults=True):
    quote: Prose
    session: str | None = None
    log: str | None = None


Cites = Annotated[tuple[Cite, ...], Meta(min_length=1, max_length=300)]


class Amendment(Struct, frozen=True, omit_defaults=True):
    path: Line
    section: Text | None = None
    old: Text | None = None
    draft: Text | None = None
    globs: tuple[Line, ...] = ()  # for a new rule file


class Hook(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """One of our templates, with the parameters of `Guard` or of `Check`."""

    template: Literal["guard", "check"]
    name: Line
    starts: tuple[Line, ...] = ()
    having: tuple[Line, ...] = ()
    message: Text = ""
    command: Text = ""
    folder: Text = ""


class Remedy(Struct, frozen=True, omit_defaults=True):
    artifact: Artifact
    why: Prose
    changes: Annotated[tuple[Amendment, ...], Meta(max_length=8)] = ()
    hook: Hook | None = None


class Claim(Struct, frozen=True, omit_defaults=True):
    """A finding as a model proposes it, before anything is checked."""

    kind: Kind
    title: Line
    what_happened: Prose
    root_cause: Prose
    evidence: Cites
    fix: Remedy | None = None
    replaces: tuple[str, ...] | None = None


class Sighting(Struct, frozen=True):
    """More evidence for a finding that a model proposed earlier."""

    id: str
    evidence: Cites


class Submission(Struct, frozen=True):
    """Its items are read one by one, so that a malformed one spoils no other."""

    proposals: Annotated[list[Any], Meta(max_length=MOST_PROPOSALS)]
    again: Annotated[list[Any], Meta(max_length=MOST_PROPOSALS)] = []
    version: Literal[1] = 1


def parse(text: str) -> Submission:
    """Raises `ValueError`, saying what to mend. Words or a fence round the JSON are passed over."""
    start = text.find("{", text.find("```json") + 1 if text.lstrip()[:1] != "{" else 0)
    try:
        document, _ = json.JSONDecoder().raw_decode(text, max(start, 0))
        json.dumps(document, ensure_ascii=False).encode()  # half a character cannot be stored
        return msgspec.convert(document, Submission)
    except msgspec.ValidationError as error:
        raise ValueError(f"is not in the form that the brief gives: {error}") from None
    except (ValueError, RecursionError) as error:
        raise ValueError(f"is not valid JSON: {error}") from None
