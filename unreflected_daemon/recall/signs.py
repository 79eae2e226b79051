"""Whether raw output shows a failure that has a remedy. It runs after every command."""

from __future__ import annotations

import itertools
import re

from unreflected_daemon.evidence import masking

TYPE_CHECKING = False  # spares the import of `typing`
if TYPE_CHECKING:
    from unreflected_daemon.recall.table import Remedy, Sign

ENDS = 100_000  # characters at each end of the output; a cause is not found in the midst of more
_LINE_LENGTH = 400  # what the patterns can bear
_MOST_LINES = 100  # of those that hold a sign's cue


def _forms(line: str) -> tuple[str, ...]:
    message = masking.masked(masking.essence(line))
    return message, masking.without_first_name(message) or "", masking.without_names(message)


def _is_in(sign: Sign, line: str, following: str) -> bool:
    if sign["pattern"]:
        return re.search(sign["pattern"], line) is not None
    whole = f"{line} {following}" if line.endswith(":") else line
    # Space around both keeps `no module named yaml` from being found in `… named yamllint`.
    return any(f" {sign['message']} " in f" {form} " for form in (*_forms(line), *_forms(whole)))


def _shows(sign: Sign, output: str, lower: str) -> bool:
    if not (cues := [cue for cue in sign["cues"] if cue in lower]):
        return False
    lines = [line.strip()[:_LINE_LENGTH] for line in output.splitlines() if line.strip()]
    pairs = itertools.pairwise([*lines, ""])
    cued = (pair for pair in pairs if any(cue in " ".join(pair).lower() for cue in cues))
    return any(_is_in(sign, *pair) for pair in itertools.islice(cued, _MOST_LINES))


def _may_concern(remedy: Remedy, command: str) -> bool:
    programs = (purpose.partition(" ")[0] for purpose in remedy["purposes"])
    return any(word in command for word in (*programs, *remedy["old"][:1]))


def recognised(remedies: list[Remedy], command: str, output: str, root: str) -> list[Remedy]:
    """`root` is the checkout, whose paths were made relative in the signs."""
    if len(output) > 2 * ENDS:
        output = f"{output[:ENDS]}\n{output[-ENDS:]}"
    if "\x1b" in output:
        output = re.sub(r"\x1b\[[0-?]*[ -/]*[@-~]", "", output)
    if len(root) > 1:
        output = output.replace(f"{root}/", "").replace(root, ".")
    lower = output.lower()
    return [
        remedy
        for remedy in remedies
        if _may_concern(remedy, command) and any(_shows(s, output, lower) for s in remedy["signs"])
    ]
