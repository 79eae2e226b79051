"""What may be written into a file that an agent obeys. A draft passes whole, or not at all."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from unreflected_daemon.advice.proposal import Proposal
from unreflected_daemon.agents.changes import Fix
from unreflected_daemon.agents.drafts import Check, Draft, Guard, Mend, Note, Procedure
from unreflected_daemon.agents.placing import place
from unreflected_daemon.agents.workspace import Workspace
from unreflected_daemon.evidence.commands import step_of, steps_of
from unreflected_daemon.evidence.observation import Words
from unreflected_daemon.support.quoting import CODE_SPAN, code
from unreflected_daemon.support.redact import redact

LONGEST_NOTE = 600  # characters; every session pays for them
_RANDOM = re.compile(
    r"\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,}\b"
    r"|(?<![A-Za-z\d])(?=[A-Za-z]*\d+[A-Za-z]+\d)(?=[a-z\d]*[A-Z])(?=[A-Z\d]*[a-z])[A-Za-z\d]{12,}"
)
_ONE_OCCASION = re.compile(r"(?:/private)?/(?:tmp|var/folders)/[\w.-]+|AppData[/\\]Local[/\\]Temp")
_PLACEHOLDER = re.compile(
    r"\b(?:TODO|TBD|FIXME)\b:?\s*(?:$|fill|add\b)|<(?:fill|insert|your)\b[^>]*>"
)
# An agent loads the file that `@name` names, runs what follows `!`, and skips a comment.
_ACTIVE = re.compile(r"(?<![\w`])@[\w./~-]*\w|<!--")
_FENCE = re.compile(r"^ *```\w*\n(.*?)^ *```$", re.M | re.S)
_COMMAND = re.compile(r"(?:\w+=\S+ )*(?:\./\S+|[a-z][\w./-]* [^=(:].*)")
_MESSAGE = re.compile(r"[^-\"']* (?:of|is|not|no|the|be|must|cannot|failed|exceeds) ")  # no command
_FAILURE = re.compile(r"(?:`[^`\n]*` )?\bfails\b(?: with `[^`\n]*`)?")  # told of, and not advised
_FORBIDS = re.compile(r"\b(?:not|never|no|avoid|instead of|rather than|without)\b|n['’]t\b", re.I)
_CLAUSE_END = re.compile(r"[.!?;:]\s|\n|, (?:use|run|then|but)\b| [-–—] ")


class Fault(NamedTuple):
    code: str
    message: str  # completes "The draft …"


class Checked(NamedTuple):
    proposal: Proposal
    fixes: tuple[Fix, ...]  # the lightest first
    faults: tuple[Fault, ...] = ()


def faults_in(text: str) -> Iterator[Fault]:
    if "REDACTED" in text or redact(text) != text:
        yield Fault("secret", "holds a secret, which has no place in a shared file")
    elif found := _RANDOM.search(text):
        yield Fault(
            "random_value", f"holds a random-looking value that starts {code(found[0][:4])}"
        )
    unseen = (char for char in text if char not in "\n\t" and unicodedata.category(char)[0] == "C")
    if char := next(unseen, None):
        yield Fault("invisible", f"holds the invisible character U+{ord(char):04X}")
    if found := _ONE_OCCASION.search(text):
        yield Fault("one_occasion", f"names {code(found[0])}, which belongs to one occasion")
    if found := _PLACEHOLDER.search(text):
        yield Fault("placeholder", f"holds the placeholder {code(found[0])}")
    if found := _ACTIVE.search(CODE_SPAN.sub("", _FENCE.sub("", text))):
        yield Fault("active_text", f"holds {code(found[0])} outside backticks, which agents act on")


def command_faults(words: Words, has_worked: Callable[[Words], bool]) -> Iterator[Fault]:
    shown = code(" ".join(words))
    if drastic := step_of(words).drastic:
        yield Fault(
            "drastic", f"would recommend {code(drastic)}, which destroys work or skips a safeguard"
        )
    elif step_of(words).job == "vcs" and any(re.search(r"^#?\d+$|\w/\w", w) for w in words[2:]):
        yield Fault(
            "one_occasion", f"would recommend {shown}, with one occasion's branch or number"
        )
    elif not has_worked(words):
        yield Fault("untried", f"would recommend {shown}, which no session ran with success")


def _texts(draft: Draft) -> Iterable[str]:
    if isinstance(draft, Procedure):
        return (draft.description, *draft.steps, draft.body)
    if isinstance(draft, Guard):
        return (draft.message,)
    if isinstance(draft, Check):
        return (f"`{draft.command}`",)
    if isinstance(draft, Note) and draft.path:
        return (draft.text, draft.topic)
    return (draft.text or "",)


def _draft_faults(draft: Draft) -> Iterator[Fault]:
    for text in _texts(draft):
        yield from faults_in(text)
    longest = max(LONGEST_NOTE, len(draft.old) if isinstance(draft, Mend) else 0)
    if isinstance(draft, Note | Mend) and len(draft.text or "") > longest:
        yield Fault("too_long", f"is longer than {longest} characters")


def check(proposal: Proposal, workspace: Workspace, has_worked: Callable[[Words], bool]) -> Checked:
    """`has_worked` tells whether a command that opens with these words ever succeeded."""
    commands = proposal.recommends if proposal.drafts else ()
    faults = (
        *(fault for draft in proposal.drafts for fault in _draft_faults(draft)),
        *(fault for words in commands for fault in command_faults(words, has_worked)),
    )
    placed = () if faults else (place(workspace, draft) for draft in proposal.drafts)
    return Checked(proposal, tuple(filter(None, placed)), tuple(dict.fromkeys(faults)))


def _recommended(text: str) -> Iterator[Words]:
    """The commands that a text names and does not forbid, each up to its first placeholder."""
    lines = [line for block in _FENCE.findall(text) for line in block.split("\n")]
    prose = _FENCE.sub("", text)
    for found in CODE_SPAN.finditer(prose):
        if not _FORBIDS.search(_CLAUSE_END.split(CODE_SPAN.sub("", prose[: found.start()]))[-1]):
            lines.append(found[2])
    for line in filter(_COMMAND.fullmatch, map(str.strip, lines)):
        yield from (step.words for step in steps_of(re.split(r" [\"']?(?:<\w|…|\.\.\.)", line)[0]))


def check_whole(
    proposal: Proposal, workspace: Workspace, has_worked: Callable[[Words], bool]
) -> Checked:
    """For drafts that make one fix together, and name their commands only in their text."""
    checked, drafts = check(proposal, workspace, has_worked), proposal.drafts
    kept = {words for d in drafts if isinstance(d, Mend) for words in _recommended(d.old)}
    named = (words for d in drafts for text in _texts(d) for words in _recommended(text))
    doubts = [(w, f) for w in named if w not in kept for f in command_faults(w, has_worked)]
    faults = [*checked.faults, *(fault for _, fault in doubts if fault.code == "drastic")]
    if not faults and len(checked.fixes) < len(drafts):
        reason = "changes nothing, has a name not made of a-z, 0-9 and -, or this agent lacks it"
        faults.append(Fault("not_placed", reason))
    if faults or not drafts:
        return Checked(proposal, (), tuple(dict.fromkeys(faults)))
    texts = (_FAILURE.sub("", text) for draft in drafts for text in _texts(draft))
    advised = {words for text in texts for words in _recommended(text)}
    untried = dict.fromkeys(" ".join(w) for w, _ in doubts if w in advised and not has_worked(w))
    main = next((fix for fix in checked.fixes if fix.artifact != "docs"), checked.fixes[0])
    whole = replace(
        main,
        changes=tuple(change for fix in checked.fixes for change in fix.changes),
        untried=tuple(line for line in untried if not _MESSAGE.match(f"{line} ")),
    )
    return Checked(proposal, (whole,))
