"""`wangzhen batch` on 100 visits and on 1,000: time and peak memory of the whole command."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from resources import FOLDER


def run(folder, visits):
    photos = f"{FOLDER / 'practice/tongue.jpg'},{FOLDER / 'practice/face.jpg'}"
    rows = (f"{n},{40 + n % 30},male,170,{65 + n % 20},88,98,{photos}\n" for n in range(visits))
    table, out = folder / "visits.csv", folder / "out.jsonl"
    table.write_text("id,age,sex,height,weight,waist,hip,tongue,face\n" + "".join(rows), "utf-8")
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "app", "batch", table, "--out", out], stderr=subprocess.DEVNULL
    )
    peak_mb = os.wait4(process.pid, 0)[2].ru_maxrss / 1024
    seconds = time.perf_counter() - start
    assert out.read_text("utf-8").count('"error": null') == visits
    print(f"{visits} visits: {seconds:.1f} s, {peak_mb:.0f} MB")
    return seconds, peak_mb


def main():
    with tempfile.TemporaryDirectory() as folder:
        few, many = run(Path(folder), 100), run(Path(folder), 1000)
    print(f"1,000 against 100: {many[0] / few[0]:.2f}x the time, {many[1] / few[1]:.2f}x the memory")


if __name__ == "__main__":
    main()
