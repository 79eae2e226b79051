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
_MOST_LINES = 100  # of those that hold a sign's cue; the agent waits while each is masked


def _forms(line: str, arguments: set[str]) -> list[str]:
    """The line as each of a failure's keys would have it, from the narrowest to the widest."""
    message = masking.masked(masking.essence(line))
    general = " ".join(masking.GAP if word in arguments else word for word in message.split())
    return [message, masking.without_first_name(message) or "", masking.without_names(general)]


def _is_in(sign: Sign, line: str, following: str, arguments: set[str]) -> bool:
    if sign["pattern"]:
        return re.search(sign["pattern"], line) is not None
    whole = [line, f"{line} {following}"] if line.endswith(":") else [line]
    forms = (form for each in whole for form in _forms(each, arguments))
    # Space around both keeps `no module named yaml` from being found in `… named yamllint`.
    return any(f" {sign['message']} " in f" {form} " for form in forms)


def _shows(sign: Sign, output: str, lower: str, arguments: set[str]) -> bool:
    if not (cues := [cue for cue in sign["cues"] if cue in lower]):
        return False
    lines = [line.strip()[:_LINE_LENGTH] for line in output.splitlines() if line.strip()]
    pairs = itertools.pairwise([*lines, ""])
    cued = (pair for pair in pairs if any(cue in " ".join(pair).lower() for cue in cues))
    return any(_is_in(sign, *pair, arguments) for pair in itertools.islice(cued, _MOST_LINES))


def recognised(remedies: list[Remedy], command: str, output: str) -> list[Remedy]:
    if len(output) > 2 * ENDS:
        output = f"{output[:ENDS]}\n{output[-ENDS:]}"
    if "\x1b" in output:
        output = re.sub(r"\x1b\[[0-?]*[ -/]*[@-~]", "", output)
    lower, found = output.lower(), []
    for remedy in remedies:
        purposes = [purpose.split() for purpose in remedy["purposes"]]
        if any(words[0] in command for words in (*purposes, remedy["old"]) if words):
            arguments = set(command.split()[1:]).difference(*purposes)
            if any(_shows(sign, output, lower, arguments) for sign in remedy["signs"]):
                found.append(remedy)
    return found
