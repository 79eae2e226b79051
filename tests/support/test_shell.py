"""The shell parser's limits."""

import tracemalloc

from unreflected_daemon.support.shell import commands_of


def test_a_very_long_pipeline_with_a_loose_end_stays_small():
    tracemalloc.start()
    try:
        commands = commands_of("make && " + "a|" * 4000)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert commands[0].words == ("make",)
    assert peak < 30e6  # over 200 MB without the limit


def test_pipes_beyond_the_limit_are_still_text_or_operators():
    line = "cat <<EOF >table.md\n" + "| a | b |\n" * 3000 + "EOF\nmake 'x|y' | tail || true"
    assert [(each.follows, *each.words) for each in commands_of(line)] == [
        ("", "cat"),
        (";", "make", "'x|y'"),
        ("|", "tail"),
        ("||", "true"),
    ]


def test_a_line_is_given_up_after_too_many_errors():
    def programs(errors):
        return [each.words[0] for each in commands_of("make\n" + ")" * errors + "\nls\n")]

    assert programs(1000) == ["make", "ls"]
    assert programs(50_000) == ["make"]


def test_a_long_sound_line_is_read_to_its_end():
    assert commands_of("echo " + "é€😀" * 100_000 + " && ls")[-1].words == ("ls",)
