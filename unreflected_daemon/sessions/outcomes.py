"""Decides how a tool call ended, from the agent's flag, the command's shape and the output."""

from __future__ import annotations

import re

from unreflected_daemon.sessions import excerpt
from unreflected_daemon.sessions.model import ToolCall
from unreflected_daemon.sessions.shape import SEARCHERS, Shape, shape_of

# A test runner's or build tool's own verdict, which outweighs whatever the tests printed.
_VERDICT_FAILED = (
    r"\n[ \t]*+(?:[1-9]\d* (?:fail|failed|failing)\b|(?:--- )?FAIL\b|FAILED\b|\(fail\) "
    r"|=+ [^\n]*\b[1-9]\d* (?:failed|errors?)\b|(?:Tests?|Test Files|Test Suites):? +[1-9]\d* fail"
    r"|test result: FAILED|(?:\[\w+\] )?BUILD FAIL|FAILURE: |\d+ (?:examples|runs), [1-9]\d* fail"
    r"|# fail [1-9]|Found [1-9]\d* errors?\b(?! \(\d+ fixed, 0 )|✖ \d+ problems? \([1-9]"
    r"|g?make(?:\[\d+\])?: \*\*\*|error: script \"|npm (?:ERR!|error) |ELIFECYCLE"
    r"|Diff in \S+:\d+:|[Ww]ould reformat:? \S|\[warn\] Code style issues"
    r"|error: could not compile|Failed! +- |[^\s:(]+(?:\(\d+,\d+\):|:\d+:\d+ -) error [A-Z]+\d)"
)
_VERDICT_PASSED = (
    r"\n[ \t]*+(?:0 fail|(?:=+ )?\d+ pass(?:ed|ing)\b|(?:Tests?|Test Files):? +\d+ passed|OK\b"
    r"|ok +\t|PASS\n|test result: ok|(?:\[\w+\] )?BUILD SUCCESS|# fail 0|\d+ \w+, 0 failures)"
)
_COMPLAINT = (
    r"\n(?:(?:error|fatal|panic|Error|ERROR|FATAL)(?:\[\w+\]| [A-Z]+\d+| \[\w+\])?: |\[ERROR\] "
    r"|Traceback \(most recent call last\)|[\w.]*(?:Error|Exception)(?: \[\w+\])?: "
    r"|Exception in thread |thread '[^\n]*panicked|Segmentation fault|Error response from daemon"
    r"|[^\s:]+:\d+(?::\d+)?: (?:fatal )?error\b|[^\s:]+\.go:\d+:\d+: |[^\s:]+:\d+:\d+: [A-Z]+\d+ "
    r"|(?:curl|jq): (?:\(\d+\)|error|parse error)|unknown (?:flag|command|shorthand flag)\b"
    r"|[\w./-]+: No module named |Cannot connect to the Docker|go: [^\n]*(?:not found|cannot|no )"
    r"| *[×✖✘] |\w+: failed to run command|GraphQL: |HTTP [45]\d\d: |Unknown JSON field)"
)
# What a shell or a small utility says when it could not run at all.
_MISUSE = (
    r"\n(?:(?:\(eval\)|/?[\w/]*sh):(?: line)? ?(?:\d+: )?[^\n]{0,80}"
    r"(?:not found|no matches found|syntax error|parse error|[Pp]ermission denied)"
    r"|[a-z]+: (?:illegal|invalid|unrecognized|unknown) option)"
)
# The shell's own voice, as in `bash: line 1: tsc: command not found` or `(eval):cd:1: no such…`.
_SHELL_SAYS = (
    r"(?m)^(\(eval\)|(?:\S*[/.])?(?:ba|z|da|k)?sh)(?::\w+)?:(?: eval:| -c:)?(?: line)? ?(?:\d+:)? "
    r"(.{1,300})"
)
_UNPARSED = r"syntax error|parse error|bad substitution|unexpected EOF|unmatched ['\"`]"
_NOT_RUN = (
    r"(?i)(?:command )?not found|no matches found|no such file or directory|permission denied"
    r"|unbound variable|read-?only variable|ambiguous redirect|is a directory|not a directory"
)
_QUICKLY_SEARCHED = 2000  # characters; more take longer to search than the line takes to parse
_START_LINES = 8
_MOST_COMPLAINTS = 20  # each is looked for in the command, and a log may quote thousands
_TOOL_ERROR = (
    r"(?i)\s*(?:<tool_use_error>|error\b|\w+error:|failed\b|ENOENT|EACCES|unknown skill"
    r"|file (?:does not exist|not found|has not been read)|string to replace not found"
    r"|permission denied|no such file|could not find)"
)


def _shell_complains(command: str, text: str) -> bool:
    """Whether the shell objected to this very line, and not to one that the output quotes."""
    if "sh:" not in text and "(eval):" not in text:
        return False
    for speaker, said in re.findall(_SHELL_SAYS, text)[:_MOST_COMPLAINTS]:
        shape = shape_of(command)
        if re.search(_UNPARSED, said) and not shape.only_views:
            return True
        subjects = [part for part in said.split(": ") if not re.match(_NOT_RUN, part)]
        if not subjects or not re.search(_NOT_RUN, said):
            continue
        if speaker.endswith(".sh") and speaker in command and not shape.only_views:
            return True
        # Backquotes and `$(…)` run programs too; elsewhere the name may be what is searched for.
        is_searched = shape.only_views and "not found" in said and not re.search(r"`|\$\(", command)
        words = shape.programs if is_searched else re.split(r"""[\s"'`;|&()<>$=]+""", command)
        if subjects[-1].strip() in words:
            return True
    return False


def _hidden_failure(command: str, shape: Shape, text: str) -> bool:
    text = f"\n{text}\n"
    if shape.hidden_views:
        own_words = shape.wrapped or "git" in shape.programs
        if own_words and text.startswith(("\nfatal: ", "\nerror: ")):
            return True
        if option := re.match(r"\nerror: unexpected argument '(-[\w-]+)", text):
            return f" {option[1]}" in command
        misuse = re.match(_MISUSE, text)
        return misuse is not None and any(name in misuse[0] for name in shape.programs)
    if "test" in command and shape.programs[-1] == "head" and not re.search(_VERDICT_FAILED, text):
        # The verdict was cut off, and passing tests print errors too: only a bad start counts.
        text = "\n".join(text.split("\n", _START_LINES)[:_START_LINES])
    return _shows_failure(text)


def _shows_failure(text: str) -> bool:
    if re.search(_VERDICT_FAILED, text):
        return True
    complains = re.search(_COMPLAINT, text) or re.search(_MISUSE, text)
    return bool(complains) and not re.search(_VERDICT_PASSED, text)


def _reads_as_failure(command: str, text: str) -> bool:
    """For a source without error flags, where the text is all there is."""
    if code := re.search(
        r"(?im)^[^\w\n]{0,4}(?:process )?exit(?:ed with)? (?:code|status):? (\d+)", text
    ):
        return int(code[1]) != 0
    if (shape := shape_of(command)).only_views:
        is_missing = re.match(r"\w+: .*No such file", text) is not None
        return is_missing or _hidden_failure(command, shape, text)
    loose = r"\b[A-Z]\w+Error: |\bFAILED\b|\b[1-9]\d* (?:tests? )?failed|command not found"
    text = f"\n{text}\n"
    return _shows_failure(text) or bool(
        re.search(loose, text) and not re.search(_VERDICT_PASSED, text)
    )


def _masks(command: str, text: str) -> bool:
    """Whether a line that exited 0 failed all the same. It is parsed only if it may have."""
    if _shell_complains(command, text):
        return True
    if "|" not in command and ";" not in command and "\n" not in command:
        return False
    signs = (re.search(each, f"\n{text}\n") for each in (_COMPLAINT, _VERDICT_FAILED, _MISUSE))
    if len(text) < _QUICKLY_SEARCHED and not any(signs):
        return False
    shape = shape_of(command)
    return shape.hides_exit and _hidden_failure(command, shape, text)


def settle(call: ToolCall, text: str, failed: bool | None) -> None:
    """Fill in a call's outcome and output. `failed` is None where the source does not say."""
    if call.kind != "shell":
        failed = bool(re.match(_TOOL_ERROR, text)) if failed is None else failed
        call.outcome = "failed" if failed else "ok"
        call.output = excerpt.of_failure(excerpt.plain(text)) if failed else ""
        return
    text, command = excerpt.plain(text), call.target
    if failed is None:
        failed = _reads_as_failure(command, text)
    if failed and call.exit_code == 1 and _found_nothing(shape_of(command), text):
        failed = False
    if failed or _masks(command, text):
        call.outcome = "failed" if failed else "masked"
        call.output = excerpt.of_failure(excerpt.once(text))
    else:
        call.outcome = "ok"
        call.output = excerpt.of_success(text, lambda: shape_of(command).only_views)


def _found_nothing(shape: Shape, text: str) -> bool:
    """Whether exit code 1 is just a search's way of saying that nothing matched."""
    if not shape.programs or shape.programs[-1] not in SEARCHERS:
        return False
    return text.strip() in ("", "0", "(no output)") or (
        shape.only_views and not re.search(r"(?m)^[\w()]+:(?:\w+:\d+:)? ", text)
    )


def refuse(call: ToolCall, text: str, *, cancelled: bool = False, by_policy: bool = False) -> None:
    """Record that a call did not run, or did not run to its end."""
    call.outcome = "cancelled" if cancelled else "rejected"
    call.by_policy = by_policy
    call.output = excerpt.opening(excerpt.plain(text), excerpt.SUCCESS_LIMIT)
