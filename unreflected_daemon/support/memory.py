"""How often Python looks for garbage, in a process that does one job and ends."""

import gc

# Ours make a million small objects and hardly a cycle. At the default of 700, looking takes a
# quarter of a large report's time.
_OBJECTS_BETWEEN_LOOKS = 200_000


def collect_rarely() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_LOOKS)
