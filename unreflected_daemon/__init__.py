"""unreflected: notice, nudge, reflect, fix and verify, for people who work with coding agents.

The supported interface is the two commands, their JSON and their files. Every module below this
one is private.
"""

__version__ = "0.2.0"
__all__ = ["__version__"]
