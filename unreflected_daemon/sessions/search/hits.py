"""Asks the index, and ranks what it finds."""

from __future__ import annotations

import json
import math
import os
import sqlite3
from typing import NamedTuple

from unreflected_daemon.sessions.search import words
from unreflected_daemon.sessions.search.database import PLACE_BITS
from unreflected_daemon.support.times import LATEST

# Scoring costs a microsecond or two for each match, so of a common word only the newest are scored.
_MOST_SCORED = 2000
_CANDIDATES = 5  # for each hit that is wanted, so that repeats cannot crowd out all else
# Pasted text differs from an earlier occasion in its paths and names, seldom by more than a third.
# Fewer terms than this were chosen by a person, who means each of them.
_LOOSE_TERMS, _LOOSE_SHARE = 5, 2 / 3

_BEST = f"""
SELECT texts.rowid, text, output, cure FROM (
    SELECT * FROM (
        SELECT rowid AS found, bm25(texts, 1, 2) AS score FROM texts
        WHERE texts MATCH :query
            AND rowid >> {PLACE_BITS} IN (SELECT number FROM members WHERE view = :view)
        ORDER BY rowid DESC LIMIT :scored
    ) ORDER BY score, found DESC LIMIT :wanted
) CROSS JOIN texts ON texts.rowid = found ORDER BY score, found DESC
"""
_DETAILS = f"""
SELECT id, agent, project, sources, source, line, kind, at,
    highlight(texts, 0, :open, :close), highlight(texts, 1, :open, :close), cause, cure
FROM texts CROSS JOIN members CROSS JOIN sessions USING (number)
WHERE texts MATCH :query AND texts.rowid = :row AND view = :view AND number = :row >> {PLACE_BITS}
"""


class Hit(NamedTuple):
    session: str
    agent: str
    project: str | None
    source: str
    line: int | None
    kind: str  # prompt, reply or call
    at: float | None
    text: str  # with `words.OPEN` and `words.CLOSE` around each match, like `output`
    output: str  # of a failure
    cause: str | None  # the line of a failure that says most; None for all else
    cure: str | None
    is_repeat: bool  # of an earlier hit, in another session
    repeats: int  # the other sessions in which the same was found, at least


def _hit(db: sqlite3.Connection, given: dict[str, object], is_repeat: bool, repeats: int) -> Hit:
    marks = {"open": words.OPEN, "close": words.CLOSE}
    row = db.execute(_DETAILS, given | marks).fetchone()
    session, agent, project, sources, source, line, kind, at, text, output, cause, cure = row
    path = json.loads(sources)[source]
    is_sound = kind in ("prompt", "reply", "call") and 0 <= (at or 0) < LATEST
    plain = (session, agent, path, cause or "", cure or "", at or 0.0, line or 0)
    if not is_sound or tuple(map(type, plain)) != (str, str, str, str, str, float, int):
        raise ValueError("a damaged row")
    return Hit(
        session=session,
        agent=agent,
        project=os.fsdecode(project) or None,
        source=path,
        line=line,
        kind=kind,
        at=at,
        text=words.shown(text),
        output=words.shown(output),
        cause=cause,
        cure=cure,
        is_repeat=is_repeat,
        repeats=repeats,
    )


def _needed(terms: list[str]) -> int:
    return math.ceil(_LOOSE_SHARE * len(terms))


def _ranked(
    db: sqlite3.Connection, view: bytes, query: str, limit: int, terms: list[str]
) -> list[Hit]:
    """With `terms`, a text must hold most of them, and any text may be the best."""
    given: dict[str, object] = {"view": view, "query": query}
    bounds = {"scored": -1 if terms else max(_MOST_SCORED, limit), "wanted": limit * _CANDIDATES}
    alike: dict[tuple[str, str], list[tuple[bool, int]]] = {}
    for row, text, output, cure in db.execute(_BEST, given | bounds).fetchall():
        whole = words.shown(f"{text}\n{output}").lower()
        if sum(term in whole for term in terms) >= _needed(terms):
            alike.setdefault((text, output), []).append((cure is not None, row))
    # Of equal texts, the newest that was cured speaks for the rest, which come last.
    groups = [[row for _, row in sorted(rows, reverse=True)] for rows in alike.values()]
    chosen = [(rows[0], False, len(rows) - 1) for rows in groups]
    chosen += [(row, True, len(rows) - 1) for rows in groups for row in rows[1:]]
    return [_hit(db, given | {"row": row}, again, count) for row, again, count in chosen[:limit]]


def find(db: sqlite3.Connection, view: bytes, text: str, limit: int) -> tuple[list[Hit], bool]:
    """The best hits, and whether they hold only most of the words because nothing holds all."""
    if not (wanted := words.words_in(text)):
        return [], False
    db.execute("BEGIN")  # another search may be updating the index
    with db:
        hits, terms = _ranked(db, view, words.all_of(wanted), limit, []), words.terms_in(wanted)
        if hits or len(terms) < _LOOSE_TERMS:
            return hits, False
        hits = _ranked(db, view, words.most_of(terms, _needed(terms)), limit, terms)
    return hits, bool(hits)
