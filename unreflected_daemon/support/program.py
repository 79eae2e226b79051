"""Tells this program from another of the same version, for the caches that depend on its code."""

from __future__ import annotations

import functools
import glob
import os
import zlib

import unreflected_daemon


@functools.cache
def stamp(*patterns: str) -> str:
    """An upgrade from git need not change the version number, but it does rewrite these files."""
    package = glob.escape(os.path.dirname(unreflected_daemon.__file__))
    names = sorted(name for each in patterns for name in glob.glob(f"{package}/{each}"))
    times = ascii(list(map(os.path.getmtime, names))).encode()
    return f"{unreflected_daemon.__version__} {zlib.crc32(times)}"
