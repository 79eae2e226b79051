import pytest

from unreflected_daemon.advice.pages import paginate


def test_blocks_share_a_page_and_are_not_torn():
    first, second = paginate(["task", "a" * 20_000, "b\n" * 3_000 + "b"])
    assert first == f"task\n\n{'a' * 20_000}\n\nPage 1 of 2\n"
    assert second == "b\n" * 3_001 + "\nPage 2 of 2\n"


@pytest.mark.parametrize("block", ["x" * 60_000, "xxxxxxxxx\n" * 6_000], ids=["line", "lines"])
def test_a_block_longer_than_a_page_is_split_and_nothing_is_lost(block):
    pages = paginate([block])
    assert len(pages) == 3
    assert 23_900 < max(map(len, pages)) <= 24_000
    assert "".join(pages).count("x") == block.count("x")


def test_a_long_block_is_split_between_lines():
    lines = "".join(paginate(["seven x\n" * 7_000])).splitlines()
    assert lines.count("seven x") == 7_000
