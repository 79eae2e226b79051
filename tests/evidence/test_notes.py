from datetime import UTC, datetime

import pytest

from unreflected_daemon.evidence.notes import Log, observe_log
from unreflected_daemon.support.quoting import inert_prose
from unreflected_daemon.verify.gate import LONGEST_NOTE


def found(text, name="a.md", at=0):
    return observe_log(Log(name, f"/app/memory/log/{name}", at, text), "/app").observations


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## 💡 Lessons Learned\n- Seed the\n  database", [("lesson", "Seed the database", 2)]),
        ("DECISIONS\n---\n1. Store times in UTC", [("decision", "Store times in UTC", 3)]),
        ("**Gotchas:**\n* Port 80 needs root", [("gotcha", "Port 80 needs root", 2)]),
        ("- Gotchas:\n  - Port 80 needs root", [("gotcha", "Port 80 needs root", 2)]),
        ("- **Decision**: keep the monorepo", [("decision", "keep the monorepo", 1)]),
        (
            "Did things.\nTIL: jq can sort keys\nTODO: speed up the build",
            [("lesson", "jq can sort keys", 2), ("open problem", "speed up the build", 3)],
        ),
        (
            "- [ ] Fix the flaky test\n- [x] Ship the parser",
            [("open problem", "Fix the flaky test", 1)],
        ),
        (
            "We shipped.\nIt turns out CI\nis offline. Then lunch.",
            [("lesson", "CI is offline.", 2)],
        ),
        (
            "## Gotchas\n### Stale cache\n- Cause: old keys\n- Fix: flush it",
            [("gotcha", "Stale cache – Cause: old keys. Fix: flush it", 2)],
        ),
        ("## Gotchas\n### Docker\n- Mounts are slow", [("gotcha", "Docker: Mounts are slow", 3)]),
        ("## Gotcha: stale cache\nFlush it.", [("gotcha", "stale cache: Flush it.", 1)]),
        (
            "## Lessons\nSeed it with:\n```sh\nmake seed\n```",
            [("lesson", "Seed it with: `make seed`", 2)],
        ),
        (
            "## Decisions\n| What | Why |\n|-|-|\n| Use SQLite | one file |",
            [("decision", "Use SQLite; Why: one file", 4)],
        ),
        (
            "## Gotchas of the first deploy\n- Builds are ARM",
            [("gotcha", "Gotchas of the first deploy: Builds are ARM", 2)],
        ),
        ("## Tips\n-\xa0Cafe\u0301 \x1b[1mis closed", [("lesson", "Café is closed", 2)]),
        ("## Open issues\n- Login is very slow", [("open problem", "Login is very slow", 2)]),
        ("## Entscheidungen\n- Wir nehmen Go", [("decision", "Wir nehmen Go", 2)]),
        (
            "## 踩坑记录\n- 运行测试之前必须先启动数据库",
            [("gotcha", "运行测试之前必须先启动数据库", 2)],
        ),
    ],
)
def test_notes_are_found_however_they_are_written(text, expected):
    assert [(note.means, note.text, note.line) for note in found(text)] == expected


@pytest.mark.parametrize(
    "text",
    [
        "",
        "## Summary\n- Added the login page\n- Never got to the tests",
        "## Gotchas\n- None this session.\n- [describe the gotcha]\n-",
        "```\n## Lessons\n- Only an example here\n```",
        "---\ntodo: something in front matter\n---\n",
        "# Lessons page redesign\n## Work\n- Moved the buttons around",
        "# Fix the todo list\n- Moved the buttons around",
        "## Next steps\n- ~~Fix the flaky test~~",
        "- Decision: [DEC-0001](../decisions/DEC-0001-cache.md)",
        "## Lessons\n- See https://example.org/guide\n- See `docs/cache.md` for details",
        "## Commits\n- Add the parser\n- fix: a typo in the parser",
        "## Original prompt\n> Always keep the footer. Lesson: read it all",
        "# Lessons\n> Updated after every correction.\n\n## Tests\n_(none yet)_",
        "## Lessons\n### Pin the driver\n**Status**: superseded\n\n**Rule**: Stay on 2.1",
        "## Lessons\nRun the migration like this:\n```py\none()\ntwo()\n```",
        "The page was blank. Turns out it was stale.",
        "## Decisions\n## Changes\n- Renamed the module",
    ],
)
def test_the_rest_is_not_a_note(text):
    assert found(text) == ()


def texts(text, name="a.md"):
    return [note.text for note in found(text, name)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "## Decision\nWe chose not to:\n- Send a tax code.\n- Break old receipts.",
            ["We chose not to: Send a tax code; Break old receipts."],
        ),
        (
            "## Lessons\nNever do the following.\n\n- Push to main\n- Skip the tests",
            ["Never do the following: Push to main; Skip the tests"],
        ),
        (
            "## Mistakes\n### Git\n- Push to main\n- Squash the merge",
            ["Mistakes: Git: Push to main; Squash the merge"],
        ),
        ("## Lessons\n### ❌ Use npm\nIt is quick.", ["❌ Use npm: It is quick."]),
        (
            "## Lessons\n| # | Date | Mistake | Rule |\n|-|-|-|-|\n| 1 | May | Push it | Branch |",
            ["Mistake: Push it; Rule: Branch"],
        ),
        ("Bad advice that we got:\n- Always cache", ["Bad advice that we got: Always cache"]),
        ("Always cache prices. But not at night.", ["Always cache prices. But not at night."]),
    ],
)
def test_what_turns_a_meaning_round_stays_with_it(text, expected):
    assert [each.replace(" – ", ": ") for each in texts(text)] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "## Lessons\n### The spooler drops jobs at night\n- No paper\n- **Fix:** Resend.",
            ["The spooler drops jobs at night: No paper. Fix: Resend."],
        ),
        (
            "### 09:30 Clicks\n**Root cause:** `fade` was unread.\n**Fix:** read `a/**/b`.",
            ["Clicks – Root cause: `fade` was unread. Fix: read `a/**/b`."],
        ),
        (
            "## Gotchas\n- Problem: slow\n- Fix: index it\n- Problem: stale\n- Fix: flush it",
            ["Problem: slow. Fix: index it", "Problem: stale. Fix: flush it"],
        ),
        (
            "# Trust cwd\n## Context\nWe did not.\n## Guidance\nSet `cwd`.\n## Related\n- a.md",
            ["Trust cwd – Context: We did not. Guidance: Set `cwd`."],
        ),
        (
            "# Learnings\n## [LRN-1] correction\n**Priority**: high\n"
            "### Summary\nIssues are too long.\n"
            "### Suggested Action\nUse headings.\n### Metadata\n- Tags: docs",
            ["Issues are too long. Suggested Action: Use headings."],
        ),
        (
            "## Lessons\n- Jobs share a thread.\n- This makes reads block.\n- Ports are fixed.",
            ["Jobs share a thread. This makes reads block.", "Ports are fixed."],
        ),
        (
            "## Lessons\n### Pending jobs stall the queue\n"
            "Drain [them](../jobs.py) before each deploy.",
            ["Pending jobs stall the queue: Drain them before each deploy."],
        ),
    ],
)
def test_a_write_up_is_one_lesson(text, expected):
    assert texts(text) == expected


def test_a_rule_that_stands_alone_needs_no_story():
    rule = "Set `cwd` on the subprocess. Pass all of its arguments through unchanged, since it"
    rule += " resolves its own paths."
    assert texts(f"# Cwd\n## Context\nWe did not.\n## Guidance\n{rule}") == [f"Cwd: {rule}"]


def test_a_file_of_lessons_needs_no_heading_and_a_readme_holds_none():
    text = "What we keep here.\n\n## Git\n- Rebase before pushing"
    assert texts(text, "./tasks/lessons.md") == ["Git: Rebase before pushing"]
    assert texts(text) == texts("Lesson: be concise", "./.learnings/README.md") == []


def test_of_a_long_write_up_the_rule_is_kept_in_whole_sentences():
    story = " ".join(f"Day {'x' * n} went on and on and on." for n in range(1, 30))
    (text,) = texts(
        f"## Lessons\n### Slow till\n{story}\n\n**Fix:** Add an index. But not on `id`."
    )
    assert text.startswith("Slow till: Day x went on")
    assert text.endswith("and on. Fix: Add an index. But not on `id`.")
    assert LONGEST_NOTE - 100 < len(inert_prose(text)) <= LONGEST_NOTE


@pytest.mark.parametrize(
    ("heading", "count", "expected"),
    [
        ("# Gift cards", 1, "Rebase before pushing (learned from: Gift cards)"),
        ("## Gift cards", 9, "Rebase before pushing (learned from: Gift cards)"),
        ("## 2026-03-01 Gift cards", 1, "Rebase before pushing (learned from: Gift cards)"),
        ("## Gift cards", 1, "Gift cards: Rebase before pushing"),
        ("## Bad habits", 9, "Bad habits: Rebase before pushing"),
        ("# 2026-03-01, Sunday", 1, "Rebase before pushing"),
    ],
)
def test_an_occasion_is_no_scope(heading, count, expected):
    text = f"{heading}\n" + "- Rebase before pushing\n" * count
    assert set(texts(text, "lessons.md")) == {expected}


def test_a_title_gives_the_subject_that_a_lesson_lacks():
    assert texts("# Label printer\n## Lessons\n- Call `z()` twice\n- Label printers jam") == [
        "Call `z()` twice (learned from: Label printer)",
        "Label printers jam",
    ]


def test_a_step_is_not_the_whole_procedure():
    steps = "**Step 1:** Count the drawer\n**Step 2:** Lock the safe"
    assert texts(f"## Lessons\n### Closing up\n{steps}") == [
        "Closing up – Step 1: Count the drawer. Step 2: Lock the safe"
    ]


def test_a_fix_is_not_pinned_on_a_neighbour_that_it_does_not_cure():
    cause, other = "Parallel exports share one scratch folder", "The fan gets loud"
    fix = "Fix: give parallel exports a scratch folder each"
    assert texts(f"## Lessons\n- {cause}\n- {other}\n- {fix}") == [cause, other]
    assert texts(f"## Lessons\n- {other}\n- {cause}\n- {fix}") == [other, f"{cause}. {fix}"]


def test_a_finished_repair_is_a_lesson_only_with_a_rule():
    entry = "## [E-1] job_blocked\nStatus: {}\n### Summary\nTotals drift.\n"
    entry += "### Context\nSeen on till four.\n### {}\nRound once."
    assert texts(entry.format("fixed", "Fix")) == []
    assert texts(entry.format("fixed", "Rule")) == ["Totals drift. Rule: Round once."]
    (note,) = found(entry.format("new", "Fix"))
    assert (note.means, note.text) == ("gotcha", "Totals drift. Fix: Round once.")


LONG = "The queue grew" + " and grew" * 57


@pytest.mark.parametrize(
    "body",
    [
        f"Cause: {LONG} all night long.\n\nFix: Restart the spooler before the shop opens.",
        f"Check the queue. {LONG}. Always restart the spooler before the shop opens.",
    ],
)
def test_half_of_a_lesson_is_not_offered(body):
    assert texts(f"## Lessons\n### Slow till\n{body}") == []


def test_a_side_remark_does_not_stand_for_guidance_that_is_too_long():
    text = f"# Queues\n## Context\nIt stalled.\n## Guidance\n{LONG * 2}. Do not add a second queue."
    assert texts(text) == []


@pytest.mark.parametrize(
    ("path", "personal"),
    [
        ("/pool/lab/kim/envs/bin/python", True),
        ("/mnt/photos", True),
        ("D:\\kim\\tools", True),
        ("/usr/local/share/fonts/extra/a.ttf", False),
        ("/api/shops/1/tills/2", False),
        ("https://example.org/a/b/c/d/e", False),
        ("src/a/b/c/d/e.py", False),
    ],
)
def test_a_private_path_is_personal(path, personal):
    (note,) = found(f"Lesson: Always start the nightly export from `{path}`")
    assert note.personal == personal


@pytest.mark.parametrize(
    ("opening", "month"),
    [
        ("---\ndate: 2026-03-01\n---\n", 3),
        ("# Tills\n**Logged**: 2026-03-01T10:00\n\n", 3),
        ("## 2026-02-01\nQuiet.\n## 2026-03-01\n", 3),
        ("## 2026-03-01\nQuiet.\n## Later\n", 6),
        ("## Due 2026-09-01\n", 6),
        ("## 2026-13-45\n", 6),
    ],
)
def test_a_note_keeps_its_own_date(opening, month):
    at = datetime(2026, 6, 1, tzinfo=UTC).timestamp()
    (note,) = found(f"{opening}Lesson: Rebase before pushing", at=at)
    assert note.at == datetime(2026, month, 1, tzinfo=UTC).timestamp()


DIARY = "# Day\n## Till repairs\n- Opened the case\n"


@pytest.mark.parametrize(
    "text",
    [
        "- Caveat: the lid must stay shut",
        "- Recommendation: a longer cable for the scanner",
        "- The belt slipped\n- Fix: Replaced both rollers",
        "## Lessons\n- Moved the till to the back room",
        "## Lessons\n- Receipt printer installed — two rolls a day",
        "## Decisions\n### Spring prices\n- Gift tier at nine euros",
    ],
)
def test_a_line_of_a_diary_is_not_offered(text):
    assert texts(DIARY + text) == []


@pytest.mark.parametrize(
    ("heading", "line"),
    [
        ("Lessons", "Nested refunds deadlock the till"),
        ("Lessons", "Moved the till and lost a day, so always label the cables"),
        ("Lessons", "Need Kim to unlock the safe before every audit"),
        ("Decisions", "Use cents for all prices"),
    ],
)
def test_what_lasts_is_offered_from_a_diary(heading, line):
    (note,) = found(f"{DIARY}## {heading}\n- {line}")
    assert (note.text.partition(" (")[0], note.means) == (line, heading.lower()[:-1])


def test_what_the_log_skill_writes_is_taken_at_its_word():
    lines = (
        "Ran `make till` and it hung; `make till-ci` worked",
        "Chose cents over floats, for sums",
    )
    text = "# Till\n\nIt works.\n\n## Gotchas\n- {}\n\n## Decisions\n- {}\n\n## Open problems\n"
    assert [each.partition(" (")[0] for each in texts(text.format(*lines))] == list(lines)


@pytest.mark.parametrize(
    "line",
    [
        "Need Kim to renew the card reader",
        "The drawer jams, needs a real fix",
        "Ring the bank tomorrow",
    ],
)
def test_a_to_do_among_lessons_is_an_open_problem(line):
    assert [note.means for note in found(f"## Lessons\n- {line}")] == ["open problem"]


@pytest.mark.parametrize("heading", ["## Lessons\n### Ejecting", "## Card export — dead end"])
def test_one_section_is_one_lesson_with_its_remedy(heading):
    (text,) = texts(f"{heading}\n- `eject` hangs\n- Decision: `eject -f` works\n- Never unplug it")
    assert text.endswith("`eject` hangs; Decision: `eject -f` works; Never unplug it")


def test_in_a_long_section_the_lines_that_explain_its_rule_are_not_lessons():
    text = f"## Lessons\n### Queues\n- {LONG}\n- Jobs pile up at noon\n- Always drain the queue"
    assert texts(text) == ["Queues: Always drain the queue"]


def test_a_short_setting_stays_with_its_rule():
    text = '## Lessons\n### Drawer\nNever pulse it.\n```json\n{\n  "hold": true\n}\n```'
    assert texts(text) == ['Drawer: Never pulse it. `{ "hold": true }`']


def test_a_chore_is_not_added_to_the_rule_that_it_serves():
    entry = "## [L-1] tip\n### Summary\nKeep tills on one clock.\n### Suggested Action\n{}"
    assert texts(entry.format("Add a clock page to the wiki.")) == ["Keep tills on one clock."]
    assert texts(entry.format("Add a sync to every till."))[0].endswith("to every till.")


@pytest.mark.parametrize(
    ("heading", "lead"),
    [
        ("# Daily log, Friday, March 6, 2026", ""),
        ("# App: lessons", ""),
        ("## Evening session (7:05 PM CET)", ""),
        ("## Till swap (in progress)", "Till swap: "),
    ],
)
def test_a_heading_adds_only_its_subject(heading, lead):
    assert texts(f"{heading}\n- Lesson: Rebase before pushing") == [f"{lead}Rebase before pushing"]


def test_an_entry_with_a_time_takes_no_subject_from_the_heading_before_it():
    log = "## Pricing survey\nSee the sheet.\n### [14:05] Lessons\n- Always seed the test database."
    assert [each.text for each in found(log)] == ["Always seed the test database."]


def test_a_row_of_names_is_no_rule():
    assert not found("## Tools\n- Rules: `check_rules`, `list_rules`\n- Notes: `add`, `drop`")


def test_the_title_of_a_file_of_lessons_is_not_repeated_after_each():
    log = "# Lessons learned in the Shop project\n- Always seed the test database."
    assert [each.text for each in found(log, "lessons.md")] == ["Always seed the test database."]


def test_a_labelled_line_straight_after_an_item_is_a_note_of_its_own():
    log = "**Gotchas**\n- Seed the database first.\nTIL: jq can sort keys\nTODO: speed up the build"
    assert [(each.means, each.text) for each in found(log)] == [
        ("gotcha", "Seed the database first."),
        ("lesson", "jq can sort keys"),
        ("open problem", "speed up the build"),
    ]


@pytest.mark.parametrize(("commands", "is_kept"), [(4, True), (5, False)])
def test_four_commands_stay_with_their_rule(commands, is_kept):
    block = "make\n" * commands
    (text,) = texts(f"## Lessons\n### Drawer\nNever pulse it.\n```sh\n{block}```")
    assert ("`make`" in text) == is_kept


@pytest.mark.parametrize(("length", "is_kept"), [(199, True), (200, False)])
def test_a_long_setting_is_left_out(length, is_kept):
    block = '{\n"hold": "'.ljust(length - 4, "x") + '"\n}\n'
    (text,) = texts(f"## Lessons\n### Drawer\nNever pulse it.\n```json\n{block}```")
    assert ("hold" in text) == is_kept


@pytest.mark.parametrize(("length", "notes"), [(4000, 1), (4001, 0)])
def test_a_paragraph_is_read_up_to_four_thousand_characters(length, notes):
    assert len(found("m. Lesson: Always oil the hinges.".rjust(length, "m"))) == notes


def test_a_bold_line_is_a_heading_below_the_deepest_one():
    log = "###### Lessons\n**Doors**\n- The hinges are slow at noon"
    assert texts(log) == ["Doors: The hinges are slow at noon"]


@pytest.mark.parametrize(
    ("log", "note", "none"),
    [
        ("## Lessons from the {} till swap\n- Always seed it", "big old red", "big old red shop"),
        ("Lesson from {} swap: the till is slow at noon", "the", "the till"),
        ("## Lessons\n### Tills stall {}", "at noon", "daily"),
        ("## Lessons\n- Always seed the {}:\n", "test database", "database"),
    ],
)
def test_one_word_decides_whether_a_heading_a_label_or_a_lead_in_makes_a_note(log, note, none):
    assert [len(found(log.format(each))) for each in (note, none)] == [1, 0]


@pytest.mark.parametrize(("items", "notes"), [(2, 1), (3, 4)])
def test_three_items_after_a_long_paragraph_are_notes_of_their_own(items, notes):
    listed = "".join(f"- Hinge {n} squeaks at noon\n" for n in range(items))
    assert len(found(f"## Lessons\n### Doors\nThe door jammed. {LONG}.\n\n{listed}")) == notes


def test_several_top_headings_each_head_an_entry():
    entry = "# 2026-03-0{} - {}\nPattern:\n- It went wrong.\n\nPreventive rule:\n- {}\n\n"
    rule = "Count the drawer twice, with a second person watching, and write both sums on the slip"
    rule += " that goes into the safe."
    log = entry.format(1, "Two counts", rule) + entry.format(2, "Closing", rule)
    assert texts(log, "lessons.md") == [f"Two counts: {rule}", f"Closing: {rule}"]


def test_the_date_before_an_item_dates_it_and_is_no_part_of_its_rule():
    (note,) = found("## Lessons\n- 2026-03-01: Rebase before pushing", at=2e9)
    assert note.text == "Rebase before pushing"
    assert note.at == datetime(2026, 3, 1, tzinfo=UTC).timestamp()


def test_each_headed_rule_of_a_write_up_is_a_lesson():
    log = "# Slow till\n## Problem\nIt hung.\n## Solution\nAn index.\n## Prevention strategies\n"
    log += "### Indexes\nIndex every foreign key.\n### Loads\nAlways test with a year of sales."
    assert texts(log) == [
        "Indexes: Index every foreign key.",
        "Loads: Always test with a year of sales.",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "# Learnings\n**Categories**: correction | insight | knowledge gap",
        "# Lessons\n## A form for later entries\n```\nDay\nRule\n```",
        "## Lessons\n- **None:** No errors or failures of any tool came up in the last day.",
        "## Lessons\n*The start of something very big.*",
        "## Lessons\nEvery new module must include:\n```py\n# owner\n# date\n```",
        f"{DIARY}## Key takeaways\n- The biggest gap is the loyalty card",
        f"{DIARY}## Lessons\n- The till is now stable",
        f"{DIARY}## Lessons\n- Uptime: Encountered slow replies at noon",
        f"{DIARY}## Lessons\n- The second cable was loose",
    ],
)
def test_boilerplate_and_the_state_of_one_day_are_no_lessons(text):
    assert texts(text, "lessons.md" if text.startswith("# L") else "a.md") == []


def test_a_takeaway_that_directs_is_a_lesson():
    (note,) = found(f"{DIARY}## Key takeaways\n- Keep a spare roll by the till")
    assert (note.means, note.text) == ("lesson", "Keep a spare roll by the till")


@pytest.mark.parametrize(
    ("status", "action", "means"),
    [
        ("pending", "Find out why the script is missing.", "open problem"),
        ("pending", "When a job is added, check its path.", "gotcha"),
        ("promoted", "Call the script by its full path.", "gotcha"),
    ],
)
def test_a_pending_entry_is_an_open_problem_unless_it_states_a_rule(status, action, means):
    entry = f"## [E-1]\nStatus: {status}\n### Summary\nThe job failed when it ran.\n"
    (note,) = found(f"{entry}### Suggested Action\n{action}")
    assert (note.means, note.text.startswith("The job failed")) == (means, True)


@pytest.mark.parametrize(
    ("heading", "lead"),
    [("Till swap (7:05 PM, Pacific)", "Till swap"), ("Arrays and +", "Arrays and +")],
)
def test_a_heading_is_not_torn(heading, lead):
    assert texts(f"## {heading}\n- Lesson: Rebase first") == [f"{lead}: Rebase first"]


def test_what_was_fixed_does_not_stand_before_its_rule_as_if_it_still_held():
    rule = "For each new kind of payment card: always try it on the spare till first, with a sale"
    rule += " and then with a refund of that sale."
    log = "# Vouchers are refused\n## Root cause\nOnly cash is known.\n## Solution\nWe added them."
    assert texts(f"{log}\n## Prevention\n{rule}") == [
        f"{rule} (learned from: Vouchers are refused)"
    ]


def test_a_rule_is_not_cut_off_from_the_one_that_holds_its_condition():
    both = "Never paste keys into the chat. Always give terminal instructions."
    assert texts(f"{DIARY}- {both} It rained.")[0].endswith(f"{both} It rained.")
    assert len(texts(f"{DIARY}- {both}")) == 1


def test_a_part_that_held_only_code_lends_its_name_to_no_other():
    log = "## Lessons\n### Round once\n#### Correct\n```py\na()\nb()\n```\n**Why:** Totals drift."
    assert texts(log) == ["Round once – Why: Totals drift."]


def test_the_opening_of_a_long_solution_is_no_lesson():
    log = f"# Queues\n## Problem\nIt stalled.\n## Solution\nThere are eight parts. {LONG * 2}."
    assert texts(log) == []


def diary(line, path="/app/memory/2026-03-01.md", stories=3):
    text = (
        "".join(f"## Errand {'x' * n}\nDone.\n" for n in range(stories)) + f"## Lessons\n- {line}"
    )
    return [note.means for note in observe_log(Log(path, path, 0, text), "/app").observations]


@pytest.mark.parametrize(
    ("line", "means"),
    [
        ("Always back up the settings first", ["lesson"]),
        ("The drawer is slow. Don't force it", ["lesson"]),
        ("The page is cached — use the till's own report instead", ["lesson"]),
        ("The policy needs `WITH CHECK`, not `USING`", ["lesson"]),
        ("TODO: renew the card reader", ["open problem"]),
        ("Scripts are good for batches", []),
        ("Customers don't like the new beep", []),
        ('Kim likes the motto "always be kind"', []),
        ("Prices are in cents, not euros", []),
        ("Added a rule to the handbook to never sell on credit", []),
        ("Decision: always print two receipts", []),
        ("\n## Cable\nProblem: it hums.\n\nFix: use the old one instead.", []),
    ],
)
def test_an_assistants_diary_yields_only_what_is_unmistakably_a_rule(line, means):
    assert diary(line) == means


def test_a_session_log_or_a_short_day_is_no_such_diary():
    fact = "Scripts are good for batches"
    assert diary(fact, "/app/memory/log/2026-03-01.md") == diary(fact, stories=2) == ["lesson"]


def test_a_day_told_by_its_hours_is_a_diary_whatever_else_its_headings_say():
    text = "## Morning\nRain.\n## Work\nSales.\n## Insights\n- Socks sell well in winter\n"
    text += "## Lessons\n- A long but good day\n- Never leave the drawer open"
    path = "/app/memory/2026-03-01.md"
    notes = observe_log(Log(path, path, 0, text), "/app").observations
    assert [note.text for note in notes] == ["Never leave the drawer open"]


@pytest.mark.parametrize(
    ("label", "means"),
    [
        ("Learning rate", []),
        ("Disk warnings", []),
        ("Warning", ["gotcha"]),
        ("Learning logs reviewed", []),
        ("Learning", ["lesson"]),
        ("Learning from the outage", ["lesson"]),
        ("学んだこと", ["lesson"]),
        ("Nächste Schritte", ["open problem"]),
    ],
)
def test_a_label_announces_a_note_only_where_it_names_one(label, means):
    assert [note.means for note in found(f"- {label}: small steps train the model")] == means


def test_a_sentence_that_ran_through_code_leaves_no_torn_half():
    log = (
        "# Empty names\n## Root cause\nThe guard compared them:\n```go\nif a != b {\n  fail()\n}\n"
    )
    log += "```\nwhich suits most names. The empty name equals its cleaned form.\n"
    log += "## Prevention\nAlways try a guard on empty input."
    (text,) = texts(log)
    assert "which" not in text and "The empty name equals" in text


def test_the_lines_of_a_single_lesson_stay_together():
    lines = "\n- Treat `till.env` as fragile.\n- Always read the whole file first."
    assert texts(f"## Lesson{lines}") == [
        "Treat `till.env` as fragile; Always read the whole file first."
    ]
    assert len(texts(f"## Lessons{lines}")) == 2


@pytest.mark.parametrize(
    ("aside", "kept"), [("(until 2026-04-06)", " (until 2026-04-06)"), ("(2026-04-03/04)", "")]
)
def test_a_dated_aside_is_kept_or_left_out_whole(aside, kept):
    (text,) = texts(f"## Drawer repairs {aside}\nTIL: the spring needs oil")
    assert text == f"the spring needs oil (learned from: Drawer repairs{kept})"


def test_a_bare_instead_stays_with_what_it_replaces():
    assert texts(
        "## Lessons\n- Kim dislikes the long form\n- Always use the short one instead"
    ) == ["Kim dislikes the long form. Always use the short one instead"]
