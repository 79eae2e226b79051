"""Other agents' transcripts, some of which look enough like a supported one to be misread."""

from __future__ import annotations

import re

# What only that agent writes among the first records of a file.
_SIGNS = {
    "Gemini CLI": rb'\A\s*\{[^{]*"projectHash"\s*:',
    "Qwen Code": rb'"message"\s*:\s*\{\s*"role"\s*:\s*"(?:user|model)"\s*,\s*"parts"\s*:',
    "GitHub Copilot CLI": rb'\A\s*\{\s*"type"\s*:\s*"session\.start"',
    "Factory's Droid": rb'\A\s*\{\s*"type"\s*:\s*"session_start"',
    "pi": rb'\A\s*\{\s*"type"\s*:\s*"session"\s*,',
    "Aider": rb"\A\s*# aider chat started at",
}


def agent_of(start: bytes) -> str | None:
    opening = b"\n".join(start[:4096].split(b"\n", 8)[:8])
    return next((name for name, sign in _SIGNS.items() if re.search(sign, opening)), None)
