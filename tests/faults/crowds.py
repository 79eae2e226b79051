"""Many commands at once."""

import json

from tests.faults import samples
from tests.faults.harness import command, exit_code, fork, remove, succeeds, temporary_files
from tests.helpers import write
from tests.watching import STATE, make_project
from unreflected_daemon.backlog.projects import count_project
from unreflected_daemon.sessions.search.database import index_path
from unreflected_daemon.support import paths

AT_ONCE = 20


def marks(run):
    names = [f"{number}.md" for number in range(AT_ONCE)]
    project, rounds = make_project(run.home / "app", names), run.size(25, 1)
    command("mark", "--undo", names[0], "--project", project)  # pays for the imports
    for _ in range(rounds):
        remove(project / STATE)
        run.random.shuffle(names)
        running = [
            fork(lambda name=name: command("mark", name, "--project", project).code)
            for name in names
        ]
        assert list(map(exit_code, running)) == [0] * AT_ONCE
        assert count_project(str(project)).unreflected == ()
        assert not temporary_files(project)
    return {"rounds": rounds, "marks": rounds * AT_ONCE}


def searches(run):
    """They build the store and the index together, or all find the index damaged."""
    project, _ = samples.project_with_a_fix(run.home)
    arguments, rounds = ("search", "pytest", "--json", "--project", project), run.size(25, 2)
    alone = json.loads(succeeds(*arguments))
    assert alone["hits"]

    def search():
        document = json.loads(succeeds(*arguments))
        assert document["hits"] == alone["hits"], document
        return int(bool(document["warnings"]))

    fell_back = 0
    for number in range(rounds):
        remove(paths.data_dir(), paths.cache_dir())
        if number % 2:
            write(index_path(), "damaged" * 999)
        codes = list(map(exit_code, [fork(search) for _ in range(AT_ONCE)]))
        assert set(codes) <= {0, 1} and search() == 0
        fell_back += sum(codes)
    return {"rounds": rounds, "searches": rounds * AT_ONCE, "answered with a warning": fell_back}
