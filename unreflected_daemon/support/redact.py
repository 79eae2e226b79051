"""Takes keys, tokens, passwords and credentials out of text.

Each rule has hints, plain words of which one must occur before its pattern is tried. Most text
holds none, so it costs a few substring searches and no pattern is even compiled.
"""

from __future__ import annotations

import functools
import re

from unreflected_daemon.support.secret_names import named_values

# Raise this when a rule takes out more: what is stored is then redacted again.
RULES_VERSION = 2
MARK = "[REDACTED]"
_SHORTEST = 8

_PRIVATE_KEY = (
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?s:.*?)(?:-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----|\Z)"
)
# What `tail` leaves of a key.
_PRIVATE_KEY_END = (
    r"(?m)(?:^[A-Za-z0-9+/=]{1,100}\r?\n){1,200}+-----END [A-Z0-9 ]{0,30}PRIVATE KEY-----"
)

# Known by their prefix. Each opens within a run of at least this many word characters and dots.
_RUN = b"w" * 18
_WORD_BYTES = bytes(119 if chr(n).isalnum() or chr(n) in "_-." else 32 for n in range(128)) * 2
_TOKENS = (
    (("sk-",), r"sk-(?:(?:ant|proj|or|svcacct|admin)-[\w-]{12,}|(?=[\w-]{0,80}[A-Z\d])[\w-]{20,})"),
    (("k_live_", "k_test_"), r"[sr]k_(?:live|test)_\w{10,}"),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"gh[pousr]_[A-Za-z0-9]{20,}"),
    (("_pat_",), r"(?:github|dckr)_pat_[\w-]{20,}"),
    (("glpat-",), r"glpat-[\w.-]{16,}"),
    (("xox", "xapp-"), r"(?:xox[a-z]|xapp)-[A-Za-z0-9-]{13,}"),
    (("AKIA", "ASIA"), r"A[KS]IA[A-Z0-9]{16}\b"),
    (("AIza", "ya29.", "GOCSPX-"), r"(?:AIza|ya29\.|GOCSPX-)[\w-]{24,}"),
    (("eyJ",), r"eyJ(?:[A-Za-z0-9]|[_-](?!eyJ)){15,}+\.[\w-]{8,}(?:\.[\w-]*)?"),
    (("SG.",), r"SG\.[\w-]{18,}\.[\w-]{16,}"),
    (("pypi-", "AGE-SECRET"), r"(?:pypi-Ag|AGE-SECRET-KEY-)[\w-]{30,}"),
    (
        ("npm_", "hf_", "gsk_", "xai-", "whsec_", "lin_", "shpat_", "_v1_", "hvs."),
        r"(?:npm_|hf_|gsk_|xai-|whsec_|lin_(?:api|oauth)_|shpat_|do[por]_v1_|hvs\.)[A-Za-z0-9]{24,}",
    ),
)
_TOKEN_RULES = [(hint, rf"(?<![A-Za-z0-9])(?:{rule})") for hints, rule in _TOKENS for hint in hints]

# The rest of one command: it may be continued, but ends at a line break, `|`, `;` or `&&`.
_ARGUMENTS = r"(?:\\\r?\n|(?!&&)[^\n|;]){0,300}?(?<=\s)"
# One shell word, unless it is a variable, a placeholder, an option, a path or a pair of ports.
_WORD = (
    r"""(?!["']?(?:[$<{\[/~%-]|\*\*|\.{1,3}[/\s]|[\d.]+:\d))(?:"[^"\n]+"|'[^'\n]+'|[^\s"'`|]+)"""
)


def _after_option(programs: str, option: str) -> str:
    return rf"((?<![\w-])(?:{programs})(?= ){_ARGUMENTS}{option}){_WORD}"


# Known by their surroundings, which are the first group and stay. Hints are in lower case.
_IN_CONTEXT = {
    "://": (
        r"(://[^\s/:@\"']{0,100}:)(?![$<{*\[])(?!\d+[/?])[^\s\"',]{1,300}?(?=@[\w\[][^\s@/]*+(?!@))",
        r"(://)[\w-]{20,300}(?=@\w)",
        r"(/(?:hooks\.slack\.com/\w+|api/webhooks/\d+)/)[\w/-]{16,}",
        r"([?&](?:sig|key|[\w-]{0,10}[Ss]ignature)=)[\w%+/=-]{16,}",
    ),
    "@tcp(": (r"(\b\w{1,80}:)(?![$<{%])[^\s\"':]{1,200}(?=@tcp\()",),  # Go's MySQL addresses
    "bearer ": (r"(?i)(bearer +)(?=[\w.~+/-]*\d|[\w.~+/-]{20})[\w.~+/=-]{8,}",),
    "authorization": (
        r"(?i)(authorization[\\\"'\]]{0,3} ?[:=,] *[\\\"']{0,2}(?:basic|token) +)[\w.+/=-]{6,}",
    ),
    "cookie": (r"(?i)(cookie(?:[\\\"']{0,2}: *[\\\"']{0,2}| [\"']))[\w.-]+=(?!\$)[^\n\"']{8,}",),
    "identified ": (r"(?i)(identified (?:with \w+ )?by [\"'])[^\"'\n]+",),
    "-stdin": (rf"((?:echo|printf) (?:-n |'%s' )?){_WORD}(?= ?\|[^\n|]{{1,200}}-stdin)",),
    "htpasswd ": (rf"(htpasswd -(?=\w*b)\w+ (?:\S+ ){{1,2}}){_WORD}",),
    "sqlplus ": (_after_option("sqlplus", r"\w+/") + r"(?=@|\s|$)",),
    "redis-cli ": (_after_option("redis-cli", "(?:-a|AUTH) +"),),
    "curl ": (_after_option("curl", r"(?:-[a-zA-Z]*u|--user)[ =]?[\"']?[^\s:\"']{1,80}:"),),
    " -p": (
        _after_option(r"mysql\w*|mariadb[\w-]*|7za?", "-p"),  # with a space, it names a database
        _after_option(r"mongo(?:sh|dump|restore|import|export)?|cqlsh|cypher-shell|login", "-p +"),
        _after_option(r"sqlcmd|bcp|mosquitto_[ps]ub|(?:un)?zip", "-P *"),
        rf"(sshpass -p *){_WORD}",
    ),
    " -w ": (_after_option(r"ldap[a-z]+|add-generic-password", "-w +"),),
}


def _lower(text: str) -> str:
    """Lower case with every character in its place: only `İ` would become two."""
    return text.replace("İ", "I").lower()


def without_private_keys(text: str, *, keep_lines: bool = False) -> str:
    """The one rule that spans lines, for callers that pick lines before they redact.

    With `keep_lines`, a key leaves empty lines behind, so that the rest keep their numbers.
    """
    if "PRIVATE KEY" not in text:
        return text

    def mark(key: re.Match[str]) -> str:
        return MARK + "\n" * (key[0].count("\n") if keep_lines else 0)

    return re.sub(_PRIVATE_KEY_END, mark, re.sub(_PRIVATE_KEY, mark, text))


def _long_words(text: str) -> str:
    """The runs that may hold a token. They are few, so the many hints are sought only there."""
    runs, words, end = f"{text} ".encode("ascii", "replace").translate(_WORD_BYTES), [], 0
    while (start := runs.find(_RUN, end)) >= 0:
        end = runs.find(b" ", start)
        words.append(text[start:end])
    return " ".join(words)


@functools.lru_cache(maxsize=64)  # a quarter of what a transcript holds repeats something near
def redact(text: str) -> str:
    """`text` with each secret replaced by `[REDACTED]`, and all else as it was."""
    if len(text) < _SHORTEST:
        return text
    text = without_private_keys(text)
    if words := _long_words(text):
        for hint, rule in _TOKEN_RULES:
            if hint in words:
                text = re.sub(rule, MARK, text)
    lower = _lower(text)
    for hint in _IN_CONTEXT:
        if hint in lower:
            for rule in _IN_CONTEXT[hint]:
                text = re.sub(rule, rf"\1{MARK}", text)
            lower = _lower(text)
    pieces, kept = [], 0
    for start, end in named_values(text, lower):
        pieces += [text[kept:start], MARK]
        kept = end
    return "".join(pieces) + text[kept:] if pieces else text
