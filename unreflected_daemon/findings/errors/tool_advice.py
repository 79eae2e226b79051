"""Advice for refusals by the agent's own tools: edits that miss, files too large, and hooks."""

from __future__ import annotations

from unreflected_daemon.findings.candidate import commonest, local
from unreflected_daemon.findings.drafts.plans import Note
from unreflected_daemon.findings.errors.lesson import Advice, Case
from unreflected_daemon.support.quoting import code
from unreflected_daemon.support.text import plural


def _only_indentation_differed(case: Case) -> bool:
    failure, recovery = case
    if recovery.edit is None:
        return False
    old, new = failure.call.inputs.get("old", ""), recovery.edit.inputs.get("old", "")
    lines = {line.strip(): line for line in old.split("\n")[:-1] or [old] if len(line.strip()) > 3}
    return any(lines.get(line.strip(), line) != line for line in new.split("\n"))


def edit_advice(cases: list[Case]) -> Advice:
    tool = code(commonest(failure.call.name for failure, _ in cases))
    tabbed = sum("\t" in failure.call.inputs.get("old", "") for failure, _ in cases)
    reindented = sum(map(_only_indentation_differed, cases))
    paths = [local(failure.call.target, failure.session) for failure, _ in cases]
    worst = commonest(paths)
    where = f" {code(worst)} alone had {paths.count(worst)}." if paths.count(worst) > 2 else ""
    if tabs := bool(tabbed * 3 >= len(cases) * 2 and reindented):
        title = f"{tool} misses its target in tab-indented files"
        root = (
            f"{tabbed} of the {len(cases)} search texts that missed hold tabs, and"
            f" {plural(reindented, 'time')} the edit that then worked had the same line at another"
            f" depth: the agent miscounts tabs.{where}"
        )
        text = (
            f"Files here are indented with tabs, which are easy to miscount. With {tool}, start the"
            " text to find at a line's first visible character, and prefer one unique line to a"
            " block. After a miss, read those lines again before retrying."
        )
        why = "A search text with no indentation in it cannot have the wrong number of tabs."
    else:
        cured = sum(recovery.how == "retry" for _, recovery in cases)
        title = f"{tool} does not find the lines it expects"
        root = (
            f"The agent edits from its memory of a file, which no longer matches what is on disk."
            f" Of {plural(len(cases), 'miss', 'misses')}, {cured} ended in a later edit of the same"
            f" file that worked.{where}"
        )
        text = (
            f"Read the exact lines again just before changing them with {tool}, and keep each"
            " change small, with little context: one stale line makes the whole edit fail."
        )
        why = "Lines that were just read match the file, and a short context has less to get wrong."
    note = Note(text=text, topic="editing code style workflow", why=why)
    return Advice(title, root, (note,), local=tabs)


def size_advice(cases: list[Case]) -> Advice:
    failure = cases[-1][0]
    what, tool = code(failure.cause.subject), code(failure.call.name)
    note = Note(
        text=f"{what} is too large for {tool} to take whole. Search it first, or read a range of"
        " lines with an offset and a limit.",
        topic="tools files workflow",
        why="The agent asks for a part of the file at once, which is what the refusal tells it.",
        said_by=((failure.cause.subject, "large"),),
    )
    root = f"{what} is over the tool's size limit, and the agent cannot tell until it has tried."
    return Advice(f"{tool} of {what} exceeds the size limit", root, (note,))


def hook_advice(cases: list[Case]) -> Advice:
    failure = cases[-1][0]
    cause, tool = failure.cause, code(failure.call.name)
    hook = f"hook {code(cause.subject)}" if cause.subject else "hook"
    demand = code(f"{cause.message} {cause.detail}", 240)
    note = Note(
        text=f"The {hook} refuses {tool} calls that break its rule, so follow it the first time:"
        f" {demand}",
        topic=f"hooks conventions {cause.message}",
        why="The agent meets the hook's demand at the first try, and does not do the work twice.",
        said_by=((cause.message.rstrip("."),),),
    )
    root = f"The {hook} enforces a rule of which the agent hears only when it is refused: {demand}"
    return Advice(f"A hook blocks {tool}: {code(cause.message, 90)}", root, (note,))
