"""Redacts stored digests again when the rules have improved: a transcript may be gone by then."""

from __future__ import annotations

import shutil
import zlib
from typing import TypeVar

import msgspec

from unreflected_daemon.sessions import digest
from unreflected_daemon.sessions.digest import Body, Digest
from unreflected_daemon.sessions.store import Store
from unreflected_daemon.support import paths
from unreflected_daemon.support.redact import RULES_VERSION, redact

T = TypeVar("T")


def _clean(value: T) -> T:
    """`value` with every text in it redacted, whichever fields an event has or will have."""

    def walk(item: object) -> object:
        if isinstance(item, str):
            return redact(item)
        if isinstance(item, list):
            return [walk(each) for each in item]
        if isinstance(item, dict):
            return {key: walk(each) for key, each in item.items()}
        return item

    return msgspec.convert(walk(msgspec.to_builtins(value)), type(value))


def _redacted(old: Digest) -> Digest:
    events, usage = digest.unpack(old.head, old.body)
    clean, body = [_clean(event) for event in events], old.body
    if clean != events or msgspec.msgpack.decode(body, type=Body).bookmark:
        body = msgspec.msgpack.encode(Body([], clean, usage.tobytes()))
    head = msgspec.structs.replace(
        old.head,
        title=redact(old.head.title),
        task=redact(old.head.task),
        checksum=zlib.crc32(body),
    )
    return old._replace(head=head, body=body)


def redact_again(store: Store) -> None:
    """The work is noted last, so a run that is killed is repeated."""
    noted = store.db.execute("SELECT value FROM settings WHERE name = 'redaction'").fetchone()
    if noted == (RULES_VERSION,):
        return
    if store.rewrite(_redacted):
        store.compact()
        shutil.rmtree(paths.cache_dir(), ignore_errors=True)  # reports and the index quote digests
    store.db.execute("REPLACE INTO settings VALUES ('redaction', ?)", [RULES_VERSION])
