"""Reading 100,000 visits beside the bare library, and refusing a streamed sheet of 40 million cells."""

import csv
import subprocess
import sys
import tempfile
import zipfile
from functools import partial
from pathlib import Path

from python_calamine import CalamineWorkbook

from app.tables.reader import read_table
from app.tables.writer import write_table
from tests.benchmarks.timing import compare

VISITS = 100_000
REFUSE = """
import sys, time
from pathlib import Path
from app.tables.reader import read_table
start = time.perf_counter()
try:
    read_table(Path(sys.argv[1]))
except Exception as error:
    peak = next(line for line in open("/proc/self/status") if "VmHWM" in line).split()[1]
    print(f"{time.perf_counter() - start:.1f} s, {int(peak) // 1024} MB: {error.message}")
"""


def visit(number):
    return {
        "病历号": 100_000 + number,
        "姓名": "张伟",
        "性别(1=男,2=女)": 1 + number % 2,
        "年龄": 20 + number % 60,
        "身高(cm)": 150 + number % 40,
        "体重(斤)": 110 + number % 50,
        "血压": f"{110 + number % 50}/80",
        "糖尿病": "是否"[number % 2],
        "就诊日期": "2026-03-05",
        "舌象照片": f"照片/{number}.jpg",
        "住址": "东街",
    }


def patients(path):
    return [row.intake() for row in read_table(path).rows]


def bare(path):
    if path.suffix == ".xlsx":
        return CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def stream(like, path):
    """A million rows of 40 cells, with no declared size."""
    with zipfile.ZipFile(like) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            with new.open(name, "w") as part:
                if name != "xl/worksheets/sheet1.xml":
                    part.write(old.read(name))
                    continue
                part.write(b"<worksheet><sheetData>")
                part.writelines((b"<row>" + b"<c><v>1</v></c>" * 40 + b"</row>") * 1000 for _ in range(1000))
                part.write(b"</sheetData></worksheet>")


def main():
    with tempfile.TemporaryDirectory() as name:
        for path in (Path(name, "visits.csv"), Path(name, "visits.xlsx")):
            write_table(path, list(visit(0)), map(visit, range(VISITS)))
            compare(f"{path.name}, read", partial(read_table, path), partial(bare, path), rounds=3)
            compare(f"{path.name}, read and checked", partial(patients, path), partial(bare, path), rounds=1)
        stream(path, huge := Path(name, "huge.xlsx"))
        subprocess.run([sys.executable, "-c", REFUSE, huge], check=True)


if __name__ == "__main__":
    main()
