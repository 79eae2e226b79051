"""A project on disk, seen as one agent sees it."""

from tests.helpers import write
from unreflected_daemon.app.workspace import load_workspace


def project_with(home, files=(), agent="claude"):
    """Names are relative to the project, or begin with `~/`. A file in a list holds its name."""
    project = home / "dev/my app"
    (project / ".git").mkdir(parents=True, exist_ok=True)
    if not isinstance(files, dict):
        files = {name: f"- From {name}.\n" for name in files}
    for name, text in files.items():
        write(home / name[2:] if name.startswith("~/") else project / name, text)
    return load_workspace(str(project), [agent])


def shown(workspace, documents):
    return [workspace.shown(getattr(each, "document", each).path) for each in documents]
