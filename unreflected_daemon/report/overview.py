"""What a report says of its sessions as a whole: the primitives used, and what cannot be seen."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from unreflected_daemon.agents.workspace import Workspace
from unreflected_daemon.evidence.observation import Observed
from unreflected_daemon.problems.problem import votes
from unreflected_daemon.report.model import PrimitiveUsage
from unreflected_daemon.support.marks import HINT_MARK
from unreflected_daemon.support.text import listing, plural

_BUILT_IN = (
    "clear",
    "compact",
    "config",
    "cost",
    "exit",
    "help",
    "login",
    "model",
    "plan",
    "resume",
)
_BLIND = {
    "results": "record no tool results, so errors in them cannot be seen.",
    "calls": "record no tool calls; only their words were read.",
    "times": "record no times, so neither their order nor their cost in time is known.",
    "automated": "were automated, and were searched for errors but not for the user's habits.",
    "unverified": "skipped git's hooks with `--no-verify`; what those would catch is unknown.",
}
_ALWAYS = (
    "Transcripts show what failed loudly or was corrected. Wrong code that passed every check, slow"
    " code and security flaws do not show, and one wish in many wordings takes a model to see."
)


def primitive_usage(sessions: Sequence[Observed], places: Sequence[Workspace]) -> PrimitiveUsage:
    names = (name for each in sessions for name in each.used if name not in _BUILT_IN)
    used = Counter(name for name in names if not name.startswith(HINT_MARK.strip("[]")))
    called = {name.rpartition(":")[2] for name in used}
    # Agents do not record every rule that they load or hook that they run, so silence means little.
    offered = {i.name for p in places for i in p.installed if i.kind in ("skill", "command")}
    missing = votes((s.id, o.text) for s in sessions for o in s.observations if o.sort == "missing")
    return PrimitiveUsage(dict(used.most_common()), tuple(sorted(offered - called)), dict(missing))


def blind_spots(sessions: Sequence[Observed], places: Sequence[Workspace]) -> tuple[str, ...]:
    counted = Counter(name for each in sessions for name in each.blind)
    total = plural(len(sessions), "session")
    spots = [f"{counted[name]} of {total} {text}" for name, text in _BLIND.items() if counted[name]]
    if absent := [f"`{place.root}`" for place in places if not place.exists]:
        named = listing(absent[:3] + ["others"] * bool(absent[3:]))
        spots.append(
            f"{named} cannot be found on this machine,"
            " so drafts could not be checked against the instruction files, skills and hooks there."
        )
    return (*spots, _ALWAYS)
