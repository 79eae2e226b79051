import hashlib
from pathlib import Path

from tests.helpers import write
from unreflected_daemon.backlog.additions import added_lines


def test_a_version_1_record_still_tells_the_added_lines(home):
    name = hashlib.sha256(bytes(home / "app")).hexdigest()[:16]
    sample = Path(__file__).with_name("version_1") / "marked.json"
    write(home / f".local/share/unreflected/marked/{name}.json", sample.read_bytes())
    texts = {"day.md": "# Day\n\nSet up the till.\nRestart the spooler.\n"}
    assert added_lines(str(home / "app"), texts) == ({"day.md": [4]}, [])
