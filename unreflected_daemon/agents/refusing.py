"""Which shell lines a guard refuses.

A hook must run where nothing of ours is installed, so it cannot use a shell parser. It blanks what
is only text, and looks for its command in the rest, with expressions that mean the same in Python
and in JavaScript. In doubt, as with `sh -c "…"`, it lets the line through.
"""

from __future__ import annotations

import re

from unreflected_daemon.agents.drafts import Guard

# A here-document. The second group is the rest of the line that opens it.
DOCUMENT = (
    r"""(?<!<)<<-?[ \t]*['"\\]?([^\s\d'"<>;&|()][^\s'"<>;&|()]*)['"]?([^\n]*)"""
    r"(?:[\s\S]*?\n\t*\1(?=\r?\n|$)|[\s\S]*)"
)
_WORD = r"""[^\s'"\\;&|()<>`#]+"""
# A quoted word, which is the second group; or quoted text, an escape, an array or a comment.
TEXT = (
    rf"""(['"])({_WORD})\1|\$'(?:\\[\s\S]|[^'])*'?|'[^']*'?"""
    r"""|"(?:\\[\s\S]|\$\([^()]*\)|[^"])*"?|\\.|(?<==)\([^()]*\)|(?<![^\s;&|(])#.*"""
)
_START = r"(?:^|[;&|(\n])[ \t]*"
_LEAD_IN = r"(?:(?:if|then|elif|else|do|while|until|time|env|[!{]|\w+=[^\s;&|(]*)[ \t]+)*"
_END = r"(?![^\s;&|)<>])"


def pattern_of(guard: Guard) -> str | None:
    """A guard's stored form. None if one of its words is not plain, and so would be blanked."""
    if not guard.starts or not all(re.fullmatch(_WORD, w) for w in guard.starts + guard.having):
        return None
    starts = r"[ \t]+".join(map(re.escape, guard.starts))
    having = (rf"(?=[^;&|)\n]*[ \t]{re.escape(word)}(?:=|{_END}))" for word in guard.having)
    return _START + _LEAD_IN + starts + _END + "".join(having)


def refuses(guard: Guard | str, line: str) -> bool:
    """As the hook's script decides. `guard` may be its stored form, `Fix.blocks`."""
    pattern = pattern_of(guard) if isinstance(guard, Guard) else guard
    line = re.sub(DOCUMENT, r"\2", line).replace("\\\n", " ")
    return bool(pattern and re.search(pattern, re.sub(TEXT, lambda text: text[2] or "_", line)))
