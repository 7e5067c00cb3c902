"""500 shots of 18 MP through the real libgphoto2, the flow and the records, with faults injected.

Every exposure carries its visit, its view and a serial number, and is looked for afterwards.
"""

import io
import os
import random
import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image

from app.capture.flow import SHOW_S
from app.station.filing import Filing
from models.subject import VIEWS
from tests.app.capture.booth import open_booth, picture, tether
from tests.devices.cameras import eos_1200d as eos
from tests.devices.cameras.bench import QUICK, quick_canon, simulated_body, until
from tests.devices.cameras.pictures import mark_of

FAULT_SHARE = 0.2
FAULTS = {
    "busy": {"busy_presses": 3},
    "stuck busy": {"busy_presses": 5},
    "no focus": {"focus_failures": 1, "hunt_s": 0.5},
    "RAW first": {"files_per_shot": [eos.RAW_FORMAT, eos.JPEG_FORMAT]},
    "RAW last": {"files_per_shot": [eos.JPEG_FORMAT, eos.RAW_FORMAT]},
    "late file": {"late_shots": 1},
    "cable pulled at the press": {"pull_cable_at": eos.PRESS},
    "cable pulled in the transfer": {"pull_cable_at": eos.PARTIAL_OBJECT},
    "hang": {"hang_at": eos.PARTIAL_OBJECT},
    "finger on the body": {},
}


def main(shots=500):
    with (
        tempfile.TemporaryDirectory() as home,
        simulated_body(Path(home)) as body,
        pytest.MonkeyPatch.context() as patch,
    ):
        tether(patch, quick_canon(body, file_s=1.5, hunt_s=0.5))
        fired = _number_exposures(body)
        with open_booth(practice=False, timing=replace(QUICK, patience_s=4), auto_shutter=False) as booth:
            started_s = time.monotonic()
            visits, faults, memory_mb = _clinic_day(booth, body, shots)
            print(
                f"{shots} photos in {time.monotonic() - started_s:.0f} s; {faults.total()} faults:",
                dict(faults),
            )
            _account(booth, visits, fired)
    fifth = len(memory_mb) // 5
    medians = [sorted(memory_mb[start : start + fifth])[fifth // 2] for start in range(0, 5 * fifth, fifth)]
    print("resident memory by fifths of the run, MB:", *medians)


def _number_exposures(body):
    fired, fire = [], body.fire

    def numbered():
        body.sitter = f"{body.sitter.partition('#')[0]}#{len(fired)}"
        fired.append(body.sitter)
        fire()

    body.fire = numbered
    return fired


def _clinic_day(booth, body, shots):
    chance, visits, faults, memory_mb = random.Random(0), [], Counter(), []
    pictures = {view: _enlarged(view) for view in VIEWS}
    while len(memory_mb) < shots:
        visits.append(visit := booth.seat(f"Patient {len(visits)}"))
        for view in VIEWS:
            body.picture, body.sitter = pictures[view], f"{visit.id} {view}"
            until(lambda: booth.link.status.ready)
            if chance.random() < FAULT_SHARE:
                faults[fault := chance.choice(list(FAULTS))] += 1
                vars(body).update(FAULTS[fault])
                if fault == "finger on the body":
                    body.fire()
            tries = 0
            while (state := booth.shoot()).view == view:
                assert (tries := tries + 1) < 5, str(state.failure)
                body.cable.plugged = True
                body.resume.set()
                body.resume.clear()
                booth.now_s += SHOW_S["refused"]
            body.files_per_shot = [eos.JPEG_FORMAT]
            booth.now_s += SHOW_S["saved"]
            memory_mb.append(_resident_mb())
    return visits, faults, memory_mb


def _account(booth, visits, fired):
    booth.link.close()
    booth.strays.file_all(Filing(booth.records.session))
    filed = {
        mark_of(booth.records.visits.original(photo)): f"{visit.id} {view}"
        for visit in visits
        for view, photo in booth.stored(visit).photos.items()
    }
    tray = {mark_of(data) for data in booth.tray()}
    misfiled = sum(mark.partition("#")[0] != place for mark, place in filed.items())
    lost = len(set(fired) - filed.keys() - tray)
    print(
        f"{len(fired)} exposures: {len(filed)} in visits, {len(tray)} in the tray,",
        f"{lost} lost, {misfiled} misfiled",
    )


def _enlarged(view):
    file = io.BytesIO()
    Image.open(io.BytesIO(picture(view))).resize((5184, 3456), Image.Resampling.LANCZOS).save(
        file, "JPEG", quality=92
    )
    return file.getvalue()


def _resident_mb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") // 10**6


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
