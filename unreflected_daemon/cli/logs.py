"""`unreflected-logs`: check a folder once, or be the daemon."""

from __future__ import annotations

import os
import stat
import sys
import time
from collections.abc import Iterator, Sequence

from unreflected_daemon import __version__
from unreflected_daemon.backlog.discovery import Rules
from unreflected_daemon.backlog.index import Index, scan
from unreflected_daemon.backlog.names import listed
from unreflected_daemon.backlog.projects import Project
from unreflected_daemon.cli import output
from unreflected_daemon.cli.boundary import UNUSABLE, guarded
from unreflected_daemon.support import files, paths
from unreflected_daemon.support.errors import Notice, UserError, cause
from unreflected_daemon.support.forking import usable_cores
from unreflected_daemon.support.text import encodable, inert, plural

TYPE_CHECKING = False  # spares the import of `typing`
if TYPE_CHECKING:
    from unreflected_daemon.cli.parser import Parser

FOUND = 1
_MOST_PROCESSES = 4


def build_parser(kind: type[Parser]) -> Parser:
    parser = kind(
        prog="unreflected-logs",
        usage="%(prog)s [OPTIONS] [DIRECTORY]",
        description="List the session logs in memory/log/ that have not been reflected on.",
        epilog="Exit status: 0 if every log is reflected, 1 if one is not, 2 on unusable input.",
    )
    add = parser.add_argument
    add("directory", nargs="?", metavar="DIRECTORY", help="where to look (default: .)")
    add("-n", "--dryrun", "--dry-run", action="store_true", help="only list the projects")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--once", action="store_true", help="check and exit (the default)")
    mode.add_argument(
        "--watch", action="store_true", help="be the daemon, on DIRECTORY or the configured roots"
    )
    add("--json", action="store_true", help="print the status document")
    add("--exclude", action="append", default=[], metavar="GLOB", help="skip these folders too")
    add("--no-default-excludes", action="store_true", help="skip only memory and node_modules")
    add("--version", action="version", version=f"unreflected-logs {__version__}")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    return guarded("unreflected-logs", lambda: _run(sys.argv[1:] if argv is None else argv))


def _run(argv: Sequence[str]) -> int:
    # The usual call has nothing to parse, and argparse would take a fifteenth of a large scan.
    words = [word for word in argv if word != "--once"] or ["."]
    if len(words) == 1 and not words[0].startswith("-"):
        return _check(words[0], Rules())
    from unreflected_daemon.cli.parser import Parser

    args = build_parser(Parser).parse_args(argv)
    rules = Rules(tuple(args.exclude), not args.no_default_excludes)
    if not args.watch:
        directory = "." if args.directory is None else args.directory
        return _check(directory, rules, dryrun=args.dryrun, as_json=args.json)
    if args.dryrun or args.json:
        raise UserError("--watch goes with neither --dryrun nor --json; see `unreflected status`")
    from unreflected_daemon.daemon.main import run_daemon

    run_daemon(None if args.directory is None else _root(args.directory), rules)
    return 0


def _root(directory: str) -> str:
    try:
        if not stat.S_ISDIR(os.stat(os.path.expanduser(directory)).st_mode):
            raise UserError(f"{inert(directory)}: is not a directory")
        return paths.absolute(directory)
    except OSError as error:
        from unreflected_daemon.cli.main import COMMANDS

        meant = f"; did you mean `unreflected {directory}`?" if directory in COMMANDS else ""
        raise UserError(f"{inert(directory)}: {cause(error)}{meant}") from None


def _check(directory: str, rules: Rules, *, dryrun: bool = False, as_json: bool = False) -> int:
    root = _root(directory)
    rules, notices = _with_settings(rules)
    processes = min(usable_cores(), _MOST_PROCESSES)
    index = scan([root], rules, count=not dryrun, processes=processes)
    readable = index.trees[0].state == "ok"
    if not (readable or as_json):
        raise UserError(inert(str(index.warnings()[0])))
    output.warn(notices + index.warnings())
    projects = index.discovered() if dryrun else index.projects()
    if as_json:
        _print_json(index, notices, dryrun=dryrun)
    else:
        lines = _dryrun(projects, root, directory) if dryrun else _report(projects, root)
        sys.stdout.write("".join(f"{inert(line)}\n" for line in lines))
    if not readable:
        return UNUSABLE
    return FOUND if any(project.unreflected for project in projects) else 0


def _with_settings(rules: Rules) -> tuple[Rules, list[Notice]]:
    """The daemon's `exclude` and `logs.also` apply here too, so that the two agree."""
    try:  # loading the TOML parser is slow, and most settings have no bearing here
        text = files.read_text(paths.config_file(), files.MB).lower()
    except OSError:
        return rules, []
    if "exclude" not in text and "also" not in text:
        return rules, []
    from unreflected_daemon.support.config import load_config

    try:
        config = load_config()
    except UserError as error:
        return rules, [Notice("config_invalid", None, f"{error}; it is ignored")]
    rules = rules._replace(exclude=rules.exclude + config.exclude, also=config.logs.also)
    return rules, list(config.warnings)


def _print_json(index: Index, notices: list[Notice], *, dryrun: bool) -> None:
    from unreflected_daemon.backlog import status
    from unreflected_daemon.support.times import iso

    document = status.blank_status() | {"generated_at": iso(time.time())}
    status.add_index(document, index)
    status.add_warnings(document, notices)
    if dryrun:
        document["totals"] = None
        document["projects"] = [{"path": encodable(found.path)} for found in index.discovered()]
    output.print_json(document, status.warnings_of(document))


def _relative(project: Project, root: str) -> str:
    return project.path[len(root) :].lstrip(os.sep) or "."


def _dryrun(projects: list[Project], root: str, directory: str) -> Iterator[str]:
    if not projects:
        yield f"No projects with session logs found in {paths.with_tilde(root)}"
        return
    yield f"[dryrun] Would check {plural(len(projects), 'project')}:"
    for project in projects:
        joined = os.path.normpath(os.path.join(directory, _relative(project, root)))
        yield f"  {paths.with_tilde(joined)}"


def _report(projects: list[Project], root: str) -> Iterator[str]:
    if not projects:
        yield f"No projects with session logs found in {paths.with_tilde(root)}"
        return
    yield f"Scanned {plural(len(projects), 'project')} in {paths.with_tilde(root)}"
    yield ""
    behind = [project for project in projects if project.unreflected]
    if not behind:
        yield f"✓ All logs reflected across {plural(len(projects), 'project')}."
        return
    for project in behind:
        yield f"── {_relative(project, root)} ──"
        yield f"   {len(project.unreflected)} unreflected / {len(project.logs)} total logs"
        yield from (f"   - {listed(name)}" for name in project.unreflected)
        yield ""
    if done := len(projects) - len(behind):
        yield f"✓ {plural(done, 'project has', 'projects have')} all logs reflected."
        yield ""
    total = sum(len(project.unreflected) for project in behind)
    yield f"Total: {plural(total, 'unreflected log')} across {plural(len(behind), 'project')}"
