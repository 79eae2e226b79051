from pathlib import Path

import pytest

from tests.fixes.cases import apply, note
from unreflected_daemon.fixes.ledger import ledger_path, load_ledger
from unreflected_daemon.support.errors import UserError


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"kind":', '"matcher": {"hit": [{"event": "call", "subject": "["}]}, "kind":'),
        ('"applied_at": ', '"applied_at": 9999'),
        ("CLAUDE.md", "CLAUDE\\u0000.md"),
    ],
)
def test_an_unusable_value_is_refused_with_the_files_name(project, old, new):
    apply(project, note(project))
    path = Path(ledger_path())
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(UserError, match=r"fixes\.json: the fix ledger cannot be read"):
        load_ledger()
