"""One change to one file's bytes, and its reverse. `None` stands for a file that does not exist."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Callable, Sequence

from unreflected_daemon.agents.changes import Change
from unreflected_daemon.fixes import markdown
from unreflected_daemon.fixes.model import Edit, Splice
from unreflected_daemon.support import files, json_settings
from unreflected_daemon.support.markdown import line_texts


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def as_text(data: bytes | None) -> str:
    """Undecodable bytes become surrogates, which `_rewritten` turns back."""
    return files.decode(data or b"", _errors(data or b""))


def _errors(data: bytes) -> str:
    return "surrogateescape" if files.sniff_encoding(data)[1] == "utf-8" else "surrogatepass"


def _rewritten(data: bytes, rewrite: Callable[[str], str]) -> bytes:
    mark, encoding = files.sniff_encoding(data)
    return mark + rewrite(as_text(data)).encode(encoding, _errors(data))


def changed(data: bytes | None, change: Change) -> bytes:
    """The file with the change in it; the same bytes if it already is. Raises `ValueError`."""
    if not change.draft.strip():
        raise ValueError("the draft is empty")
    if change.action == "merge":
        return json_settings.merge(data, json.loads(change.draft))
    if change.action == "create" and data is None:
        return change.draft.encode()
    data, draft = data or b"", _lines_of(change)
    if draft is None or (change.action == "create" and not _same_scope(data, change)):
        if not _is_draft(data, change):
            raise ValueError("exists with other contents, and is never overwritten; move it away")
        return data
    if markdown.contains(as_text(data), draft):
        return data
    return _rewritten(data, lambda text: markdown.append(text, draft, change.section, change.after))


def _lines_of(change: Change) -> str | None:
    """What the change adds to a file that other fixes may add to, as they do to a rule file."""
    if change.action == "append":
        return change.draft
    is_rule = os.path.basename(os.path.dirname(change.path)) == "rules"
    return markdown.split_front_matter(change.draft)[1] if is_rule else None


def _same_scope(data: bytes, change: Change) -> bool:
    front = (markdown.split_front_matter(text)[0] for text in (as_text(data), change.draft))
    return len(set(front)) == 1


def _is_draft(data: bytes, change: Change) -> bool:
    return line_texts(as_text(data).rstrip()) == line_texts(change.draft.rstrip())


def record(
    change: Change, target: str, old: bytes | None, new: bytes, earlier: Sequence[Edit]
) -> Edit:
    """`earlier` are the edits already in that file: what they made, this one helps clear away."""
    data = old or b""
    head = _shared_start(data, new)
    tail = _shared_start(data[head:][::-1], new[head:][::-1])
    sections = [section for edit in earlier for section in edit.own_sections]
    section = change.section if change.action == "append" else None
    if section and not markdown.has_section(as_text(old), section):
        sections.append(section)
    return Edit(
        change=change,
        target=target,
        before=None if old is None else digest(old),
        after=digest(new),
        splice=Splice(head, data[head : len(data) - tail], new[head : len(new) - tail]),
        own_sections=tuple(dict.fromkeys(sections)),
        own_file=old is None or any(edit.own_file for edit in earlier),
        user_keys=_user_keys(old, change, earlier) if change.action == "merge" else (),
    )


def _shared_start(one: bytes, other: bytes) -> int:
    differing = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _user_keys(
    data: bytes | None, change: Change, earlier: Sequence[Edit]
) -> tuple[json_settings.Keys, ...]:
    fragment = json.loads(change.draft)
    ours = {
        keys
        for edit in earlier
        if edit.change.action == "merge"
        for keys in json_settings.shared_keys(json.loads(edit.change.draft), fragment)
        if keys not in edit.user_keys
    }
    present = json_settings.shared_keys(json_settings.parse(data), fragment)
    return tuple(keys for keys in present if keys not in ours)


def same_change(one: Edit, target: str, change: Change) -> bool:
    ours = one.change
    return (one.target, ours.action, ours.draft) == (target, change.action, change.draft)


def restored(data: bytes | None, edit: Edit, others: Sequence[Edit]) -> bytes | None:
    """The file without the edit; the same bytes if it is not there. Raises `ValueError`.

    `others` are the edits of other fixes in that file.
    """
    if data is None or digest(data) == edit.before:
        return data
    change, splice = edit.change, edit.splice
    if digest(data) == edit.after:
        rest = data[splice.offset + len(splice.new) :]
        return None if edit.before is None else data[: splice.offset] + splice.old + rest
    if change.action == "merge":
        left = json_settings.remove(data, json.loads(change.draft), edit.user_keys)
        return None if edit.own_file and "".join(as_text(left).split()) == "{}" else left
    draft = _lines_of(change)
    if draft is None:
        if not _is_draft(data, change):
            raise ValueError("was edited after the fix created it; delete it yourself")
        return None
    left = _rewritten(data, lambda text: _without(text, draft, edit, others))
    is_empty = not markdown.split_front_matter(as_text(left))[1].strip()
    return None if edit.own_file and is_empty else left


def _without(text: str, draft: str, edit: Edit, others: Sequence[Edit]) -> str:
    if not markdown.contains(text, draft):
        line = markdown.edited_copy(text, draft, [other.change.draft for other in others])
        if line is not None:
            raise ValueError(f"the text of the fix, at line {line}, was edited; remove it yourself")
    text = markdown.remove(text, draft, edit.change.section)
    for section in reversed(edit.own_sections):
        text = markdown.remove_if_empty(text, section)
    return text
