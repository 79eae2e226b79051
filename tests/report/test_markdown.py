from collections import Counter

from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.report.samples import DRAFT, HOSTILE, finding, hostile_report, report
from unreflected_daemon.report import markdown, outline
from unreflected_daemon.report.wording import Origin

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [
    "`",
    "``",
    "```",
    "\\",
    "<b>",
    "[a](b)",
    "*",
    "_",
    "\n",
    " ",
    "# ",
    "1. ",
    "- ",
    "~~",
    "x",
]


def render_report(shown):
    return markdown.render(shown.project, outline.of_report(shown, Origin()))


def structure(markdown):
    tokens = PARSER.parse(markdown)
    tokens += [child for token in tokens for child in token.children or ()]
    free = ("text", "code_inline", "inline", "paragraph_open", "paragraph_close")
    return Counter(token.type for token in tokens if token.type not in free)


@settings(max_examples=40)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join).filter(str.strip))
@example(HOSTILE)
def test_foreign_text_adds_no_structure(text):
    plain = structure(render_report(hostile_report("plain")))
    assert structure(render_report(hostile_report(text))) == plain


def test_a_draft_with_fences_of_its_own_is_one_block():
    blocks = [
        t.content for t in PARSER.parse(render_report(report(finding()))) if t.type == "fence"
    ]
    assert blocks == [DRAFT + "\n"]
