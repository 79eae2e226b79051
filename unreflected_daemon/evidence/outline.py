"""A log as its reader sees it: each heading, lead-in or item with all that belongs to it."""

from __future__ import annotations

import contextlib
import re
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import accumulate
from typing import Literal

from markdown_it.token import Token

from unreflected_daemon.evidence.cues import role_of, says_nothing, title_kind
from unreflected_daemon.support.markdown import tokens_of

Form = Literal["section", "paragraph", "item", "step", "code"]
_LABEL = re.compile(r"[^\w`]{0,6}([^\W_](?:(?!\. )[^:：`]){0,40})(?::(?:\s+|$)|：)(.*)")
_BOLD_LABEL = re.compile(r"\W{0,3}\*\*[^*]{1,40}(?:[:：]\*\*|\*\*[:：])")
_BOLD_LINE = re.compile(r"[^\w*]{0,3}\*\*[^*]{1,120}(?<![:：])\*\*")
_MARKUP = re.compile(r"(`[^`]*`)|(?<![/*])\*\*(?![/*])|^>\s*|\[![A-Z]+\]")
_FORBIDS_BELOW = re.compile(
    r"\b(?:not|never|avoid|don['’]t)\b[^.]{0,60}\b(?:following|below|these)\b[^.]{0,60}\.$"
    r"|\b(?:following|below|these)\b[^.]{0,60}\b(?:not|never|avoid|wrong|rejected)\b[^.]{0,60}\.$",
    re.IGNORECASE,
)
# What a heading says of its place in the file: an id, a number, a date, a time or a state of work.
_NUMBERING = re.compile(
    r"\([^()]{0,30}\d:\d\d[^()]{0,30}\)|\[[A-Z]+-[\w-]+\](?: \S+$)?"
    r"|[\[(]\d{4}-[-/\d]{2,20}[\])]|\b[A-Z][a-z]+ \d\d?, 20\d\d"
    r"|\[?\d{4}-\d\d(?:-\d\d)?\]?(?![^()]{0,60}\))"  # not out of `(until 2026-05-01)`
    r"|[\[(]?~?\b\d\d?:\d\d(?: ?[A-Z]{2,4}\b){0,2}[\])]?|(?i:\((?:in progress|wip|done)\))"
    r"|^(?:[A-Z]{1,4}-?)?\d+[a-z]?(?:[.):]| [-–—])(?!\d)"
)
_DATED = re.compile(r"^[\[(]?(20\d\d-\d\d-\d\d)[\])]?(?::| [-–—]) +")
_ORNAMENT = re.compile(r"^[^\w`\"'(\[.❌🚫⛔✗]+|[^\w`\"')\].?!+#❌🚫⛔✗]+$")  # a cross says no
_DAY = re.compile(r"20\d\d-\d\d-\d\d")
_FRONT_DATE = re.compile(r"---\s*\n(?:(?!---).*\n){0,30}?date:\W*([\d-]{10})")
_CONTINUES = re.compile(r"(?:which|where|and|or|then|because|before|after|to|with)\b")
_SHELLS = ("sh", "bash", "zsh", "shell")
_MOST_COMMANDS, _SNIPPET = 4, 200  # lines; characters. More does not read as part of a sentence
_LONGEST = 4000  # characters of a paragraph that are read; far more than a note may have
_BELOW_HEADINGS = 7  # the level of a bold line that stands for a heading


@dataclass(eq=False)
class Block:
    form: Form
    line: int  # from 0
    text: str = ""  # its own words, on one line and without emphasis
    children: list[Block] = field(default_factory=list)
    bold: bool = False  # it opens in bold, as a title or a label does
    level: int = 0  # of a section
    end: int = 0  # after its own words
    written: Sequence[str] = ()  # their lines
    torn: bool = False  # code that followed them was left out
    resumes: bool = False  # it goes on with a sentence that ran through such code
    dated: str = ""  # the day that stood before them

    @property
    def last_line(self) -> int:
        """From 1."""
        return self.children[-1].last_line if self.children else self.end

    @property
    def is_label(self) -> bool:
        """Whether it only names what follows: `## Fix`, but not `## Fix: flush it`."""
        label, rest = split_label(self.text)
        return not rest if label else self.form == "section"

    @property
    def day(self) -> str:
        """The date in its heading, or in a line of its own such as `Date:`."""
        found = _DAY.search(f"{self.text} {self.stated('date', 'logged')}")
        return found[0] if found and self.form == "section" else self.dated

    @cached_property
    def title(self) -> str:
        """What a heading or a lead-in adds to the notes below it."""
        text = _ORNAMENT.sub("", _NUMBERING.sub("", self.text)) if self.level else self.text
        text = without_empty_label(text.strip())
        return "" if says_nothing(text) else text

    def stated(self, *labels: str) -> str:
        """What follows such a label in a line of its own below it."""
        fields = (each.text for each in self.children if each.label.lower() in labels)
        return split_label(next(fields, ""))[1]

    @cached_property
    def _line_ends(self) -> list[int]:
        return list(accumulate(len(_plain(line)) + 1 for line in self.written))

    def line_of(self, words: str) -> int:
        """The line on which these of its words begin."""
        return self.line + bisect(self._line_ends, self.text.find(words))

    @cached_property
    def label(self) -> str:
        """The `Fix` of `Fix: flush it`. A heading is its own label, and `Fix 2` is `Fix`."""
        label = split_label(self.text)[0] or (self.text if self.form == "section" else "")
        return label.rstrip("0123456789# ")


def split_label(text: str) -> tuple[str, str]:
    match = _LABEL.fullmatch(text)
    return (match[1], match[2]) if match else ("", text)


def without_empty_label(text: str) -> str:
    heading, dash, rest = text.partition(" – ")
    if dash and role_of(heading) == "rule" and says_nothing(heading):
        return rest
    label, rest = split_label(text)
    is_empty = re.search(r"[^\W\d]", label) and says_nothing(label) and role_of(label) != "story"
    return rest if is_empty else text


def written_at(day: str, text: str, log_at: float) -> float:
    """That day, or the one in the text's front matter, if it was over by the time of the log."""
    day = day or (front[1] if (front := _FRONT_DATE.match(text)) else "")
    with contextlib.suppress(ValueError):
        if (at := datetime.fromisoformat(day).timestamp()) + 86400 <= log_at:
            return at
    return log_at


def outline(text: str) -> Block:
    """The whole log, as a section without a heading."""
    open_sections, blocks = [Block("section", 0)], _blocks(tokens_of(text))
    has_no_title = sum(each.level == 1 for each in blocks) > 1  # then they head its entries
    for block in blocks:
        block.level += bool(block.level and has_no_title)
        while block.level and open_sections[-1].level >= block.level:
            open_sections.pop()
        open_sections[-1].children.append(block)
        if block.level:
            open_sections.append(block)
    return open_sections[0]


def _blocks(tokens: list[Token]) -> list[Block]:
    """The outermost ones, in order. Items hold their content; sections do not yet."""
    holders, columns = [Block("section", 0)], list[str]()
    for at, token in enumerate(tokens):
        siblings, line = holders[-1].children, token.map[0] if token.map else 0
        if token.type == "heading_open" and len(holders) == 1:
            siblings.append(_block("section", line, [tokens[at + 1].content], int(token.tag[1])))
        elif token.type == "paragraph_open":
            siblings += _paragraphs(line, tokens[at + 1].content, len(holders) == 1)
        elif token.type == "list_item_open":
            holders.append(Block("step" if token.info else "item", line, end=line + 1))
        elif token.type == "list_item_close":
            item = _with_own_words(holders.pop())
            # A line such as `TODO: …` straight after an item is, to Markdown, a part of it.
            apart = [each for each in item.children if _opens_a_note(each)]
            item.children = [each for each in item.children if not _opens_a_note(each)]
            holders[-1].children += [item, *apart]
        elif token.type in ("fence", "code_block"):
            siblings.append(Block("code", line, _as_spans(token), end=line + 1))
        elif token.type == "thead_open":
            columns = _cells(tokens, at)
        elif token.type == "tr_open" and tokens[at + 1].type == "td_open":
            cells = zip(columns, _cells(tokens, at), strict=True)
            told = ((name, cell) for name, cell in cells if cell and any(map(str.isalpha, name)))
            row = "; ".join(f"{name}: {cell}" for name, cell in told if role_of(name) != "aside")
            siblings.append(_block("item", line, [row]))
    return _under_lead_ins(holders[0].children)


def _opens_a_note(block: Block) -> bool:
    return block.form == "paragraph" and bool(title_kind(block.label)) and not role_of(block.label)


def _block(form: Form, line: int, lines: list[str], level: int = 0) -> Block:
    text = " ".join(lines)
    if len(text) > _LONGEST:
        text = text[: text.rfind(". ", 0, _LONGEST) + 1]
    block = Block(form, line, _plain(text), [], "**" in text[:5], level, line + len(lines), lines)
    if not level and (dated := _DATED.match(block.text)):
        block.text, block.dated = block.text[dated.end() :], dated[1]
    return block


def _plain(text: str) -> str:
    return _MARKUP.sub(lambda found: found[1] or "", " ".join(text.split())).strip()


def _paragraphs(first: int, content: str, outermost: bool) -> list[Block]:
    """A label at the start of a line begins a new one, even without a blank line above it."""
    lines = [line.strip() for line in content.split("\n")]
    starts = [0]
    for number, line in enumerate(lines[1:], 1):
        closed = lines[number - 1].endswith((".", "。")) or split_label(lines[number - 1])[0]
        plain = closed and not line[:1].islower() and 0 < len(split_label(line)[0].split()) <= 3
        if plain or _BOLD_LABEL.match(line) or _BOLD_LINE.fullmatch(lines[number - 1]):
            starts.append(number)
    return [
        _block("section", first + start, lines[start:end], _BELOW_HEADINGS)
        if outermost and end == start + 1 and _BOLD_LINE.fullmatch(lines[start])
        else _block("paragraph", first + start, lines[start:end])
        for start, end in zip(starts, [*starts[1:], len(lines)], strict=True)
    ]


def _cells(tokens: list[Token], start: int) -> list[str]:
    end = next(at for at in range(start, len(tokens)) if tokens[at].type == "tr_close")
    return [token.content for token in tokens[start:end] if token.type == "inline"]


def _as_spans(code: Token) -> str:
    """A line of code or a few commands, for use in a sentence. Empty if it is more than that."""
    is_one = code.info == "json" and len(code.content) < _SNIPPET
    flat = re.sub(r"(?:(?<!\s)\s+)?" + (r"\n\s*" if is_one else r"\\\n\s*"), " ", code.content)
    lines = [line.strip() for line in flat.split("\n") if line.strip()]
    fits = len(lines) == 1 or (len(lines) <= _MOST_COMMANDS and code.info in _SHELLS)
    if not fits or "`" in code.content or any(line.startswith(("#", "//")) for line in lines):
        return ""
    return ", then ".join(f"`{line}`" for line in lines)


def _with_own_words(item: Block) -> Block:
    if item.children and item.children[0].form == "paragraph":
        own = item.children.pop(0)
        item.text, item.bold, item.end, item.written = own.text, own.bold, own.end, own.written
        item.dated = own.dated
    _, *item.children = _under_lead_ins([item, *item.children], holder=item)
    return item


def _under_lead_ins(blocks: list[Block], holder: Block | None = None) -> list[Block]:
    """A paragraph that ends in a colon takes the list or the code after it; a bare label, prose."""
    kept: list[Block] = []
    for before, block in zip([None, *blocks], blocks, strict=False):
        if before and before.form == "code" and not before.text and block.form == "paragraph":
            block.resumes = _CONTINUES.match(block.text) is not None
        last = kept[-1] if kept else None
        if last and block.form == "item" and _FORBIDS_BELOW.search(last.text[-200:]):
            last.text = f"{last.text[:-1]}:" if last.form == "paragraph" else last.text
        leads = last is not None and not last.level and last.text.endswith((":", "："))
        if last and leads and block.form == "code" and not last.children:
            last.text = f"{last.text} {block.text}".rstrip()
        elif last and leads and last is not holder and _follows(last, block):
            last.children.append(block)
        elif block.form != "code" or block.text:
            kept.append(block)
        elif last:
            last.torn = True
    return kept


def _follows(lead_in: Block, block: Block) -> bool:
    if lead_in.form != "paragraph":
        return False
    if block.form == "paragraph":
        return not (lead_in.children or block.label or not lead_in.is_label)
    listed = block.form in ("item", "step")
    return listed and all(each.form == block.form for each in lead_in.children[-1:])
