"""Words that tell our own text from the user's and the tools' when a transcript is read."""

# Opens the message of every guard hook that we draft. Such a refusal is the fix at work.
GUARD_MARK = "[unreflected]"

# A hint is one line: this mark, its problem's id in parentheses, and the advice.
HINT_MARK = "[unreflected hint]"
