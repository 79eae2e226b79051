"""What pyproject.toml declares is exactly what the package imports."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from tests.helpers import REPOSITORY


def imported_modules():
    for path in (REPOSITORY / "unreflected_daemon").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module


def test_the_dependencies_are_those_imported():
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
    declared = {re.match(r"[\w.-]+", line)[0] for line in project["dependencies"]}
    modules = {name.partition(".")[0] for name in imported_modules()}
    foreign = modules - sys.stdlib_module_names - {"unreflected_daemon"}
    foreign.discard("compression")  # new in 3.14; before that, its backport is installed
    owners = {"backports": ["backports.zstd"], **packages_distributions()}
    assert {owners[name][0].lower().replace("_", "-") for name in foreign} == declared
