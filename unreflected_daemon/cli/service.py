"""`unreflected service`: run the daemon whenever the user is logged in."""

from __future__ import annotations

import argparse
import os
import sys

from unreflected_daemon.cli import output, status_view
from unreflected_daemon.cli.log_places import offer_places_below_roots
from unreflected_daemon.daemon.logfile import log_file
from unreflected_daemon.daemon.observed import current_status
from unreflected_daemon.daemon.service import control
from unreflected_daemon.daemon.service.spec import current_spec
from unreflected_daemon.support import paths
from unreflected_daemon.support.config import load_config
from unreflected_daemon.support.text import inert, listing


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    install = actions.add_parser("install", help="save the roots, and start the service")
    install.add_argument("roots", nargs="*", metavar="ROOT", help="a folder that holds projects")
    install.set_defaults(action=_install)
    actions.add_parser("uninstall", help="stop and remove it").set_defaults(action=_uninstall)
    actions.add_parser("status", help="say whether it runs").set_defaults(action=_status)
    show = actions.add_parser("print", help="print the unit or property list, installing nothing")
    show.add_argument("manager", choices=list(control.MANAGERS))
    show.set_defaults(action=_print)


def run(args: argparse.Namespace) -> int:
    code: int = args.action(args)
    return code


def _shown(path: str) -> str:
    return inert(paths.with_tilde(path))


def _install(args: argparse.Namespace) -> int:
    manager = control.platform_manager()
    status = control.install(manager, list(map(paths.absolute, args.roots)))
    config = load_config()
    output.warn(config.warnings)
    print(f"Installed {_shown(manager.service_file())} and started it.")
    if config.roots:
        print(f"It reads, below {listing(list(map(_shown, config.roots)))}:")
        places = listing(["each memory/log/", *map(inert, config.logs.also)])
        print(f"  folder names, the logs in {places}, and .reflection-state.json.")
    if config.sessions.enabled:
        _describe_transcripts()
    if sys.platform == "darwin":
        print("macOS hides nudges until you allow them; `unreflected doctor --notify` says how.")
    print(f"Roots and other settings are in {_shown(paths.config_file())}.\n")
    print(status_view.text(status) if status else "It is still scanning; see `unreflected status`.")
    offer_places_below_roots(config)
    return 0


def _describe_transcripts() -> None:
    from unreflected_daemon.sessions.discovery import history_places

    print("It reads your coding agents' transcripts, of all projects, and never changes them:")
    for place in list(map(_shown, filter(os.path.exists, history_places()))) or ["none so far"]:
        print(f"  {place}")
    print(f"Redacted digests of them are kept in {_shown(paths.data_dir())}.")
    print("To stop that, set `enabled = false` or `exclude` under [sessions].")


def _uninstall(args: argparse.Namespace) -> int:
    if control.uninstall(control.platform_manager()):
        print("Stopped and removed the service. Your settings and data are kept.")
    else:
        print("The service is not installed.")
    return 0


def _status(args: argparse.Namespace) -> int:
    manager = control.platform_manager()
    path, daemon = manager.service_file(), current_status()["daemon"]
    if not os.path.exists(path):
        print("The service is not installed; `unreflected service install ROOT` does that.")
    elif daemon and manager.is_active():
        print(f"The service is running (pid {daemon['pid']}), from {_shown(path)}.")
        print(f"Its log is {_shown(log_file())}.")
        return 0
    else:
        print(f"The service is installed at {_shown(path)}, but not running.")
        print("`unreflected doctor` looks for the cause; `unreflected service install` starts it.")
    if daemon:
        print(f"A daemon is running outside the service (pid {daemon['pid']}).")
    return 1


def _print(args: argparse.Namespace) -> int:
    print(control.MANAGERS[args.manager].render(current_spec()), end="")
    return 0
