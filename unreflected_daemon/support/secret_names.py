"""Finds the values that are secret by the name that they are given.

Three things are weighed: the name, what links it to the value, and the value. The less surely the
first two say that a secret follows, the more the value itself must look like one.
"""

from __future__ import annotations

import functools
import re

_HINTS = ("pass", "pwd", "secret", "token", "key", "credential", "auth")

# The pattern is tried only where a hint begins, so what stands before that is read separately.
_NAME = (
    r"(?P<word>(?i:pass(?:word|wd|phrase|code)?|pwd|secret|token|credentials?|key"
    r"|auth(?:orization)?))(?P<suffix>(?:[_-][A-Za-z0-9]+|[A-Z][a-z]+|\d+){0,4}+)"
)
_CLOSE = r"(?:\\?[\"'`]\]?|\*\*)?"
_LINKS = {
    # NAME=…, "name": …, name: str = …, env['NAME'] = …, **Name:** …
    "assigns": rf"{_CLOSE}[ \t]*+(?::[ \t]*[\w&\[\]| ]{{1,30}}? =(?= ?[\"'])"
    r"|[:?]=|=>|=(?!=)|:(?!:)(?:\*\*(?= ))?)[ \t]*+(?![|>]-?\r?\n)",
    # <name>…</name>, and the name and value as two fields of YAML, JSON or XML
    "holds": rf">(?=[^<\s]{{1,500}}</)|{_CLOSE},?\s+\\?\"?(?i:value)\\?\"?\s*[:=][ \t]*",
    # ("NAME", …), setName(…), a table's next cell, a value on the next line
    "precedes": rf"\\?[\"'], ?(?=\\?[\"'])|\((?=[\"'])|{_CLOSE} *\| +|:(?: [|>]-?)?\r?\n[ \t]+",
    "says": r" is:? ",
    "space": r"[ \t]+(?:\\\r?\n[ \t]*)?",
}
# A bare value goes on past `;`, `,` or `&`, unless the next setting or command begins there.
_VALUE = (
    r"(?P<quote>\\?[\"'`])(?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\n])){1,2000}+)"
    r"|(?P<bare>(?:[^\s\"'`,;&\\<]|<(?!/)|[,;&](?![\s\"'`&]|$|[\w .-]{1,30}[=:])){1,2000}+)"
)

# Words after the secret one that make the name about a secret, as in `token_url` or `keyFile`.
_ABOUT = (
    r"(?:^|[_-]|(?<=[a-z])(?=[A-Z]))"
    r"(?i:id|name|file|path|dir|ur[il]|endpoint|host|arn|ref|type|kind|format|mode|method"
    r"|alg(?:orithm)?|provider|header|prefix|field|label|input|placeholder|hint|text|message"
    r"|error|count|usage|limit|size|len(?:gth)?|min|max|ttl|timeout|expir[a-z]+|at|time|version"
    r"|env|var|command|cmd|stdin|user|email|domain|policy|pattern|regex|hash|required|enabled)s?$"
)
_KIND_OF_KEY = (
    r"(?i)(?:api|app|access|secret|private|account|auth|signing|encryption|master|client"
    r"|license|subscription|admin|role)[_ .-]?$"
)
# References, placeholders, paths and types, which name a secret without being one.
_STAND_IN = (
    r"\$[{(]|\$[A-Za-z_]+\W*$|\$[A-Z_][A-Z\d_]*\b|\$env:|[#%]?\{|<[^>]*>|<[A-Za-z_ -]+$|\[REDACTED"
    r"|%\w+%|%\(?\w*\)?[sv]\b|[\W_]+$|[xX]+$|~?\.{0,2}/[\w.-]+/|\.{3}|[A-Z]+(?:_[A-Z]+)+\W*$"
    r"|(?i:your[\w -]*|str|string|int|number|bool|boolean|true|false|null|none|undefined|required"
    r"|await|password|token|secret|redacted|bearer|invalid|missing|incorrect|expired)\W*$"
)
_CODE = (
    r"[(\[]|[*&!]+[A-Za-z_.]*\W*$|[*&]?[A-Za-z_][\w.]*[(\[<{]|[A-Za-z_]\w*(?:\??\.[A-Za-z_]+)+\W*$"
)

# The shortest values that count. Under a name that is sure, short ones are flags and counts;
# under one that is not, only the length of a generated key tells it from an identifier.
_PASSWORD, _TOKEN, _DOUBTFUL, _GENERATED = 4, 6, 8, 16
_LEAD = 30  # characters of a name that are read before its secret word


@functools.cache
def _pattern() -> re.Pattern[str]:
    links = "|".join(f"(?P<{name}>{link})" for name, link in _LINKS.items())
    return re.compile(f"{_NAME}(?:{links})(?:{_VALUE})")


def _is_opaque(value: str, shortest: int) -> bool:
    """Letters and digits in one piece, other than words that are numbered, such as `build-v2`."""
    if len(value) < shortest or not re.fullmatch(r"(?=.*[0-9])[!-{}~]+", value):
        return False
    is_words = re.fullmatch(r"\W*(?:(?:[A-Za-z][a-z]*\d{0,3}|\d+)[\W_]+)+[a-z]*\d*", value)
    return bool(re.search("[A-Za-z]", value)) and not is_words


def _shortest_by_name(match: re.Match[str], before: str) -> int | None:
    """How long a value under this name must be, or None where the name is no secret's."""
    word, suffix = match["word"].lower(), match["suffix"]
    if suffix and re.search(_ABOUT, suffix):
        return None
    is_variable = match["word"].isupper()
    if word == "key" and not re.search(_KIND_OF_KEY, before):
        return _GENERATED if before.endswith("_") and is_variable else None
    if word in ("pass", "pwd") and not re.search(r"(?i)(?:[_;]|\w-|ssh|store|key|db)$", before):
        is_verdict = is_variable and match["assigns"] != "="  # as test runners print it
        ends_a_word = before[-1:].isalpha() and match["word"].islower()
        return None if is_verdict or ends_a_word else _DOUBTFUL
    if word.startswith("auth"):
        return _DOUBTFUL if before.endswith("_") and not suffix else _GENERATED
    if suffix and not is_variable:
        return _DOUBTFUL if word.startswith("p") else _GENERATED
    return _PASSWORD if word.startswith("p") else _TOKEN


def _is_secret(match: re.Match[str]) -> bool:
    value = match["quoted"] or match["bare"]
    if len(value) < _PASSWORD or re.match(_STAND_IN, value):
        return False
    if match["bare"] and re.match(_CODE, value):
        return False
    before = match.string[max(match.start() - _LEAD, 0) : match.start()]
    if (shortest := _shortest_by_name(match, before)) is None:
        return False
    if shortest <= _TOKEN and _is_stated(match, before, is_password=shortest == _PASSWORD):
        return len(value) >= shortest
    if match["assigns"] or match["holds"]:
        is_long = shortest == _TOKEN and len(value) >= _GENERATED and " " not in value
        return is_long or _is_opaque(value, max(shortest, _DOUBTFUL))
    is_plain = shortest == _PASSWORD or (shortest == _TOKEN and match["says"])
    return _is_opaque(value, _TOKEN if is_plain else _GENERATED)


def _is_stated(match: re.Match[str], before: str, *, is_password: bool) -> bool:
    """Whether the link leaves no doubt that a value follows, whatever it looks like."""
    if match["space"]:
        is_option = re.search(r"(?:--[\w-]*|\bENV \w*)$", before)
        is_sql = match["word"] == "PASSWORD" and match["quote"] == "'"
        return bool(is_option or is_sql) and not (match["bare"] or "").startswith("-")
    if match["bare"] and before.endswith("`") and match[0].startswith(match["word"] + "`"):
        return False  # documentation, which names a setting and then describes it
    if is_password:
        return bool(match["assigns"] or match["holds"] or (match["says"] and match["quote"]))
    return match["assigns"] == "="


def named_values(text: str, lower: str) -> list[tuple[int, int]]:
    """Where each secret starts and ends, in order. `lower` is `text` in lower case."""
    starts = []
    for hint in _HINTS:
        if hint in lower:
            starts += [found.start() for found in re.finditer(hint, lower)]
    spans, reached = [], 0
    for start in sorted(starts):
        if start >= reached and (match := _pattern().match(text, start)) and _is_secret(match):
            spans.append(match.span("quoted" if match["quote"] else "bare"))
            reached = spans[-1][1]
    return spans
