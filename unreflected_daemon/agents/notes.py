"""Where a sentence for the agent belongs: which instruction file, and which of its sections."""

from __future__ import annotations

import fnmatch
import os
import re
from collections import Counter
from pathlib import PurePath

from msgspec.structs import replace

from unreflected_daemon.agents.changes import Change, Fix
from unreflected_daemon.agents.drafts import Note
from unreflected_daemon.agents.protocol import Agent
from unreflected_daemon.agents.workspace import Document, Workspace
from unreflected_daemon.support.generated import generated_parts
from unreflected_daemon.support.paths import is_within
from unreflected_daemon.support.quoting import code, slug, without_home
from unreflected_daemon.support.words import stems

DEFAULT_SECTION = "Lessons from past sessions"
# Words of a heading that say nothing of its subject.
_GENERAL = "rules conventions guidelines notes common core key project development running"
_STUB = 200  # characters; a file this short that imports another is only a pointer to it


def note_fix(agent: Agent, workspace: Workspace, note: Note) -> Fix:
    """Never creates a file whose presence would stop an agent from reading another one."""
    if workspace.user_level:
        return _user_fix(agent, workspace, note)
    if note.path:
        return _as_placed(agent, workspace, note)
    if not note.personal and without_home(note.text) == note.text:
        if not note.globs and (own := _subproject_file(agent, workspace, note.folder)):
            return _into(agent, workspace, own, note)
        return _shared_fix(agent, workspace, _naming_folder(note))
    why = f"{note.why} It is true of this machine only, so it goes into a personal file."
    note = replace(_naming_folder(note), why=why)
    path = workspace.path(agent.PERSONAL_FILE)
    if not agent.PERSONAL_FILE or path in workspace.hides:
        return _user_fix(agent, workspace, note)
    fix = _into(agent, workspace, path, note)
    return replace(fix, changes=(*fix.changes, *_ignoring(workspace, agent.PERSONAL_FILE)))


def note_files(agent: Agent, workspace: Workspace) -> list[str]:
    """The project's files that may take an instruction, the usual one first."""
    usual = _shared_fix(agent, workspace, Note("", "", "")).changes[0].path
    loaded = (*workspace.instructions, *(each.document for each in workspace.on_demand))
    own = [each.path for each in loaded if not _is_generated(each)]
    own += [workspace.path(agent.PERSONAL_FILE)] * bool(agent.PERSONAL_FILE)
    return list(dict.fromkeys([usual, *(p for p in own if is_within(p, workspace.root))]))


def rule_file(
    agent: Agent, workspace: Workspace, path: str, globs: tuple[str, ...]
) -> tuple[str, str] | None:
    """Its name and front matter, if the agent would take a file at `path` for a rule."""
    rule = agent.rule(slug(PurePath(path).stem), globs)
    return rule if rule and workspace.path(rule[0]) == path else None


def _as_placed(agent: Agent, workspace: Workspace, note: Note) -> Fix:
    rule = rule_file(agent, workspace, note.path, note.globs)
    if rule and not workspace.document(note.path):
        return Fix(artifact="rule", changes=(_rule_change(workspace, *rule, note),), why=note.why)
    fix = _into(agent, workspace, note.path, note)
    if note.path == workspace.path(agent.PERSONAL_FILE):
        return replace(fix, changes=(*fix.changes, *_ignoring(workspace, agent.PERSONAL_FILE)))
    return fix


def _item(note: Note) -> str:
    return note.text if note.path else f"- {note.text}"


def _naming_folder(note: Note) -> Note:
    folder = os.path.normpath(note.folder)
    if folder == "." or re.search(rf"(?<![\w-]){re.escape(folder)}(?![\w-])", note.text):
        return note
    return replace(note, text=f"In {code(folder + '/')}: {note.text}")


def _ignoring(workspace: Workspace, name: str) -> tuple[Change, ...]:
    patterns = (each.removeprefix("**").removeprefix("/") for each in workspace.ignored)
    if ".git" not in workspace.names or any(fnmatch.fnmatchcase(name, each) for each in patterns):
        return ()
    return (Change(path=workspace.path(".gitignore"), section=None, draft=name, action="append"),)


def _is_generated(document: Document) -> bool:
    lines = document.text.split("\n")
    return any(part.end - part.start == len(lines) for part in generated_parts(lines))


def _subproject_file(agent: Agent, workspace: Workspace, folder: str) -> str | None:
    """The nearest file there or above that the agent loads when it works in that folder."""
    loaded = {each.document.path: each.document for each in workspace.on_demand}
    for each in (PurePath(folder), *PurePath(folder).parents)[:-1] if agent.LOADS_BELOW else ():
        for name in agent.NOTE_FILES:
            if (found := loaded.get(workspace.path(str(each), name))) and not _is_generated(found):
                return found.path
    return None


def _shared_fix(agent: Agent, workspace: Workspace, note: Note) -> Fix:
    loaded = list(filter(None, map(workspace.instruction, map(workspace.path, agent.NOTE_FILES))))
    usable = [each.path for each in loaded if not _is_generated(each) and not _points(each, loaded)]
    new = [] if loaded else list(map(workspace.path, agent.NEW_FILES))
    usable += [path for path in new if path not in workspace.hides]
    rule = agent.rule(slug(" ".join(note.topic.split()[:2])) or "lessons", note.globs)
    if rule and (note.globs or not usable):
        return Fix(artifact="rule", changes=(_rule_change(workspace, *rule, note),), why=note.why)
    if usable or new:
        return _into(agent, workspace, (usable or new)[0], note)
    return _by_hand(loaded[0].path, note, "That file is generated, so add this to its source.")


def _points(document: Document, others: list[Document]) -> bool:
    names = (os.path.basename(each.path) for each in others if each is not document)
    imports = (re.search(rf"@[./]*{re.escape(name)}", document.text) for name in names)
    return len(document.text) < _STUB and any(imports)


def _rule_change(workspace: Workspace, name: str, front: str, note: Note) -> Change:
    """A rule file of that name is added to only if it is for the same files."""
    path, opening = workspace.path(name), f"---\n{front}---\n\n" if front else ""
    stem, ending = os.path.splitext(path)
    number = 1
    while document := workspace.document(path):
        if document.text.startswith(opening) and document.text.startswith("---") == bool(front):
            return Change(path=path, section=None, draft=_item(note), action="append")
        number += 1
        path = f"{stem}-{number}{ending}"
    return Change(path=path, section=None, draft=f"{opening}{_item(note)}\n", action="create")


def _user_fix(agent: Agent, workspace: Workspace, note: Note) -> Fix:
    files = [os.path.join(workspace.agent_home, name) for name in agent.USER_FILES]
    if files:
        fix = _into(agent, workspace, next(filter(workspace.instruction, files), files[-1]), note)
    else:
        fix = _by_hand(workspace.agent_home, note, f"Add it in {agent.TITLE}'s User Rules.")
    return replace(fix, user_level=True)


def _by_hand(path: str, note: Note, reason: str) -> Fix:
    change = Change(path=path, section=None, draft=_item(note), action="manual")
    return Fix(artifact="docs", changes=(change,), why=f"{note.why} {reason}")


def _into(agent: Agent, workspace: Workspace, path: str, note: Note) -> Fix:
    if hidden := workspace.hides.get(path):
        name = code(workspace.shown(hidden))
        return _by_hand(path, note, f"Creating that file would hide {name}, so it is left to you.")
    document = workspace.document(path)
    text = document.text if document else ""
    section, after = (note.topic, None) if note.path and note.topic else _section(text, note)
    change = Change(path=path, section=section, draft=_item(note), action="append", after=after)
    why = f"{note.why} {agent.NOTE_CAVEATS.get(os.path.basename(path), '')}".rstrip()
    size = len(f"\r\n## {section}\r\n\r\n{change.draft}\r\n".encode(errors="replace"))
    room = workspace.room if os.path.dirname(path) != workspace.agent_home else None
    if room is not None and room < size:
        full = f"The instructions are longer than {agent.TITLE} reads"
        if not (loaded := workspace.instruction(path)) or len(loaded.text) < size:
            return _by_hand(path, note, f"{full}: shorten them before you add this.")
        change = replace(change, section=None, after=None, first=True)
        why += f" {full}, so it goes at the top, and more of their end is lost: shorten them."
    return Fix(artifact="docs", changes=(change,), why=why)


def _section(text: str, note: Note) -> tuple[str, str | None]:
    """The title of the section that clearly fits, or else of our own, and its last line.

    One fits if all of its title is about the topic, or half is and it names the same program.
    Below another section, whose subject it shares, it must always name that program.
    """
    from unreflected_daemon.support import markdown

    lines, wanted = markdown.line_texts(text), stems(note.topic)
    programs = [re.escape(name) for name in re.findall(r"`([\w./-]+)[^`]*`", note.text)]
    names_program = re.compile(rf"(?:^|`)(?:{'|'.join(programs) or '(?!)'})[ `]", re.M).search
    headed = [(each.heading, each.body) for each in markdown.sections(text) if each.heading]
    if [heading.level for heading, _ in headed].count(1) == 1:
        headed = [each for each in headed if each[0].level > 1]  # not the file's title
    top = min((heading.level for heading, _ in headed), default=0)
    titles = Counter(heading.text.casefold() for heading, _ in headed)
    best: tuple[float, str, str | None] = (-1, DEFAULT_SECTION, None)
    for heading, body in headed:
        title = stems(heading.text) - stems(_GENERAL)
        share = len(title & wanted) / (len(title) or 1)
        own = lines[body[0].start : body[-1].end] if body else []
        named = share >= 1 / 2 and bool(names_program("\n".join(own)))
        fits = titles[heading.text.casefold()] == 1 and (
            named or (share == 1 and heading.level == top)
        )
        score = share + named if fits else 0 if heading.text == DEFAULT_SECTION else -1
        if score > best[0]:
            best = (score, heading.text, own[-1] if own and body[-1].kind != "fence" else None)
    return best[1:]
