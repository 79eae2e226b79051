import pytest

from unreflected_daemon.evidence.notes import Log, observe_log
from unreflected_daemon.problems.lessons import lesson_problems, statement
from unreflected_daemon.problems.signature import Record
from unreflected_daemon.verify.matcher import as_signature


def grouped(*texts):
    logs = (Log(f"{n}.md", f"/app/{n}.md", n, text) for n, text in enumerate(texts))
    return lesson_problems(Record([observe_log(log, "/app") for log in logs]))


def test_rewordings_are_grouped_under_the_first_name():
    first = "Gotcha: the integration tests hang without `docker compose up db`"
    (group,) = grouped(first, "Lesson: integration tests hang without `docker compose up db` first")
    assert (group.name, len(group.sessions)) == (grouped(first)[0].name, 2)


@pytest.mark.parametrize(
    "texts",
    [
        ("Lesson: run `make fmt` before each commit", "Lesson: run `make docs` before each commit"),
        ("Lesson: the tests need a database", "Lesson: the tests are slow on macOS"),
        ("Lesson: run `make fmt` in `src` first", "Lesson: run `make docs` in `src` first"),
        ("Lesson: cache the tax_rate of each till", "Lesson: cache the tax_code of each till"),
        (
            "## Tips\n### Slow night builds\n- Prune images",
            "## Tips\n### Slow night builds\n- Shard tests",
        ),
        ("Lesson: the login test is flaky", "TODO: the login test is flaky"),
    ],
)
def test_different_notes_stay_apart(texts):
    assert len(grouped(*texts)) == 2


def test_a_language_without_spaces_is_grouped_too():
    assert (
        len(grouped("教训：运行测试之前必须先启动数据库", "教训：运行测试之前要先启动数据库")) == 1
    )


def stated(*texts):
    return [(statement(p.observations).text, len(p.sessions), p.contested) for p in grouped(*texts)]


def test_a_slip_confirms_a_rule_and_is_none_itself():
    rule, slip = "Run `make migrate` before the tests", "Forgot `make migrate` before the tests"
    assert stated(f"Lesson: {rule}", f"Lesson: {slip}") == [(rule, 2, False)]
    assert stated(f"Lesson: {slip}") == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Always use yarn for the docs site", "Never use yarn for the docs site"),
        ("Never use yarn for the docs site", "Always use yarn for the docs site"),
    ],
)
def test_of_a_contradiction_only_the_newest_stands_and_it_does_not_recur(old, new):
    assert stated(f"Lesson: {old}", f"Lesson: {old}", f"Lesson: {new}") == [(new, 1, True)]


def test_a_double_negative_is_no_contradiction():
    new = "Never push a release without the changelog"
    assert stated("Lesson: Push a release with the changelog", f"Lesson: {new}") == [
        (new, 2, False)
    ]


def test_what_recurs_comes_first_then_rules_then_stories():
    rule, story, twice = "Always run `make seed` first", "The demo was slow", "Ports are fixed"
    logs = (f"Lesson: {text}" for text in (twice, twice, rule, story))
    assert [text for text, *_ in stated(*logs)] == [twice, rule, story]


def test_a_released_entry_knows_its_words_inside_the_whole_lesson():
    torn = "**Solution:** Wait five seconds, then send the receipt to the spooler"
    (problem,) = grouped(
        "## Lessons\n### Printers drop jobs after a restart\n- Every check was green, and no paper"
        f" came out until someone at the counter noticed the growing queue\n- {torn}"
    )
    assert as_signature("knowledge", "", (torn,)).covers(problem.observations[0])


def test_a_log_that_says_it_twice_gives_its_better_wording_and_does_not_recur():
    rule = "Always reply with the comment id"
    log = f"## Lessons\n- {rule}\n## What would have helped\n- A reply with the comment id"
    assert stated(log) == [(rule, 1, False)]


def test_an_echo_of_a_better_lesson_gives_way():
    best, other = "Always warm the price cache before a load test", "Keep receipts for seven years"
    echo = "Warm the price cache on staging each morning"
    logs = (f"Lesson: {text}" for text in (best, other, echo))
    assert [text for text, *_ in stated(*logs)] == [best, other, echo]


def test_a_rule_comes_before_a_description_and_that_before_a_product_decision():
    rule, fact = "Never deploy the till on market days", "The scanner never returns an empty code"
    choice = "Add a gift tier to the spring price list"
    logs = f"Lesson: {rule}", f"Lesson: {fact}", f"Decision: {choice}"
    assert [text for text, *_ in stated(*logs)] == [rule, fact, choice]


def test_its_author_s_priority_outweighs_its_wording():
    entry = "## [L-1] tip\nPriority: {}\n### Summary\nIt broke.\n### Rule\n{}"
    rules = {"high": "Check the float", "medium": "Keep old receipts", "low": "Always dust shelves"}
    ranked = stated(*(entry.format(*each).replace("It broke.", "") for each in rules.items()))
    assert [text.rpartition(": ")[2] for text, *_ in ranked] == list(rules.values())


def test_in_a_diary_the_echo_of_a_better_lesson_is_left_out():
    best = "Always warm the regional price cache on staging servers before any nightly load test"
    echo = "Cold regional price cache on staging servers skews nightly graphs, alarms and budgets"
    assert len(stated(f"## Shop\nQuiet.\n## Lessons\n- {best}\n- {echo}")) == 1
    assert len(stated(f"## Lessons\n- {best}\n- {echo}")) == 2


@pytest.mark.parametrize(("shared", "standing"), [("tea rice salt", 1), ("tea rice", 2)])
def test_a_contradiction_takes_four_words_in_five(shared, standing):
    logs = f"Lesson: Restock {shared} milk", f"Lesson: Never restock {shared} corn"
    assert len(stated(*logs)) == standing


@pytest.mark.parametrize(("length", "place"), [(400, 0), (401, 1)])
def test_a_wordy_lesson_gives_way_to_an_older_one(length, place):
    wordy = "Always count the cash drawer twice, hm".ljust(length, "m")
    ranked = stated("Lesson: Always warm the price cache before a load test", f"Lesson: {wordy}")
    assert ranked[place][0] == wordy


def test_the_fourth_lesson_of_one_log_gives_way_to_a_slightly_weaker_one():
    rules = "Always oil hinges", "Always count coins", "Always dust shelves", "Always lock doors"
    ranked = stated("\n".join(f"Lesson: {each}" for each in rules), "Lesson: Keep old receipts")
    assert [text for text, *_ in ranked] == [*rules[:3], "Keep old receipts", rules[3]]


@pytest.mark.parametrize(("better", "is_kept"), [(39, False), (40, True)])
def test_an_echo_is_left_out_only_among_the_forty_best(better, is_kept):
    best = "Always warm the regional price cache on staging servers before any nightly load test"
    echo = "Cold regional price cache on staging servers skews nightly graphs, alarms and budgets"
    others = (f"Lesson: Always run `job{n:02}`" for n in range(better - 1))
    ranked = stated(f"## Shop\nQuiet.\n## Lessons\n- {best}\n- {echo}", *others)
    assert (echo in [text for text, *_ in ranked]) == is_kept
