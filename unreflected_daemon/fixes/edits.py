"""One change to one file's bytes, and its reverse. `None` stands for a file that does not exist."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Callable, Sequence

from unreflected_daemon.agents.changes import Change
from unreflected_daemon.agents.disk import SIZE_LIMIT
from unreflected_daemon.fixes import markdown
from unreflected_daemon.fixes.model import Edit, Splice
from unreflected_daemon.support import files, json_settings
from unreflected_daemon.support.markdown import line_texts

_MENDS = ("replace", "remove")


def read(path: str) -> bytes | None:
    try:
        return files.read_bytes(path, SIZE_LIMIT)
    except FileNotFoundError:
        return None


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
    if change.action in _MENDS:
        return _mended(data, change)
    if not change.draft.strip():
        raise ValueError("the draft is empty")
    if change.action == "merge":
        return json_settings.merge(data, json.loads(change.draft))
    if change.action == "create" and (data is None or _holds(data, change.old)):
        return change.draft.encode()
    data, draft = data or b"", _lines_of(change)
    if draft is None or (change.action == "create" and not _same_scope(data, change)):
        if not _holds(data, change.draft):
            raise ValueError("exists with other contents, and is never overwritten; move it away")
        return data
    if markdown.copies(as_text(data), draft):
        return data
    if change.first:
        return _rewritten(data, lambda text: markdown.prepend(text, draft))
    return _rewritten(data, lambda text: markdown.append(text, draft, change.section, change.after))


def _still_says_old(text: str, change: Change) -> bool:
    found = markdown.copies(text, change.old or "")
    if markdown.copies(change.draft, change.old or ""):  # it is only added to
        return bool(found) and not markdown.copies(text, change.draft)
    return len(found) > change.spared


def _mended(data: bytes | None, change: Change) -> bytes:
    if data and _still_says_old(as_text(data), change):
        old, new = change.old or "", change.draft
        return _rewritten(data, lambda text: markdown.rewrite(text, old, new, change.line))
    if data is None or (change.draft and not markdown.copies(as_text(data), change.draft)):
        raise ValueError(f"no longer has the text that stood at line {change.line}")
    return data


def is_made(data: bytes | None, change: Change) -> bool:
    """Whether the file has the change, even reworded or reformatted. Raises `ValueError`."""
    if data is None:
        return change.action == "remove"
    if change.action == "merge":
        return changed(data, change) == data
    text = as_text(data)
    if change.action in _MENDS:
        return not _still_says_old(text, change)
    if (draft := _lines_of(change)) is None:
        return True
    if " ".join(draft.lstrip("\n-* ").split()) in " ".join(text.split()):
        return True
    spans = re.findall(r"`[^`]+`", draft)
    return any(all(s in line for s in spans) for _, line in markdown.edited_copies(text, draft))


def _lines_of(change: Change) -> str | None:
    """What the change adds to a file that other fixes may add to, as they do to a rule file."""
    if change.action == "append":
        return change.draft
    is_rule = os.path.basename(os.path.dirname(change.path)) == "rules"
    return markdown.split_front_matter(change.draft)[1] if is_rule else None


def _same_scope(data: bytes, change: Change) -> bool:
    front = (markdown.split_front_matter(text)[0] for text in (as_text(data), change.draft))
    return len(set(front)) == 1


def _holds(data: bytes, text: str | None) -> bool:
    return text is not None and line_texts(as_text(data).rstrip()) == line_texts(text.rstrip())


def record(
    change: Change, target: str, old: bytes | None, new: bytes, earlier: Sequence[Edit]
) -> Edit:
    """`earlier` are the edits already in that file: what they made, this one helps clear away."""
    if change.action == "create" and change.old and old and _holds(old, change.old):
        old = None  # An earlier version of our own file is not brought back.
    data = old or b""
    head = markdown.shared_start(data, new)
    tail = markdown.shared_start(data[head:][::-1], new[head:][::-1])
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
        gap=markdown.gap(as_text(old), as_text(new)) if change.action == "remove" else (),
        own_file=old is None or any(edit.own_file for edit in earlier),
        user_keys=_user_keys(old, change, earlier) if change.action == "merge" else (),
    )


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
    is_same = (ours.action, ours.draft) == (change.action, change.draft) and one.target == target
    return is_same and (ours.old, ours.spared) == (change.old, change.spared)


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
    if change.action in _MENDS:
        return _rewritten(data, lambda text: _unmended(text, edit))
    draft = _lines_of(change)
    if draft is None:
        if not (_holds(data, change.draft) or _holds(data, change.old)):
            raise ValueError("was edited after the fix created it; delete it yourself")
        return None
    left = _rewritten(data, lambda text: _without(text, draft, edit, others))
    is_empty = not markdown.split_front_matter(as_text(left))[1].strip()
    return None if edit.own_file and is_empty else left


def _unmended(text: str, edit: Edit) -> str:
    change, old = edit.change, edit.change.old or ""
    if _still_says_old(text, change):
        return text
    if change.action == "remove":
        return markdown.refill(text, edit.gap, change.line)
    if not markdown.copies(text, change.draft):
        raise ValueError(
            f"the text of the fix, near line {change.line}, was edited or removed; "
            f"put back {old.strip()!r} yourself"
        )
    return markdown.rewrite(text, change.draft, old, change.line)


def _without(text: str, draft: str, edit: Edit, others: Sequence[Edit]) -> str:
    if not markdown.copies(text, draft):
        for line, _ in markdown.edited_copies(text, draft, [one.change.draft for one in others]):
            raise ValueError(f"the text of the fix, at line {line}, was edited; remove it yourself")
    text = markdown.remove(text, draft, edit.change.section)
    for section in reversed(edit.own_sections):
        text = markdown.remove_if_empty(text, section)
    return text
