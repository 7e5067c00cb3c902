import json
import subprocess
import sys

import pytest

from resources import FOLDER

pytestmark = pytest.mark.slow


def test_kills_during_saving_signing_import_and_backup_lose_nothing():
    command = [sys.executable, "-m", "tests.benchmarks.records_kills", "8"]
    ran = subprocess.run(command, cwd=FOLDER.parent, capture_output=True, text=True, timeout=300, check=False)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    tally = json.loads(ran.stdout)
    assert (tally["lost"], tally["unclean"], tally["backing_up"]) == (0, 0, 2) and tally["confirmed"] >= 16
