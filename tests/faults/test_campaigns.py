import pytest

from tests.faults.campaigns import CAMPAIGNS, conduct, unavailable

pytestmark = pytest.mark.slow
# The daemon's own tests hold a slice of these already.
ELSEWHERE = ("bus", "inotify")


@pytest.mark.parametrize("name", [name for name in CAMPAIGNS if name not in ELSEWHERE])
def test_a_slice_of(name):
    if reason := unavailable(name):
        pytest.skip(reason)
    assert any(conduct(name, seed=1, quick=True).values())
