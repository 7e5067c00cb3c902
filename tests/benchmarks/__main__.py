"""Every speed benchmark, each in a process of its own: `python -m tests.benchmarks [NAME ...]`."""

import subprocess
import sys

SPEED = (
    *("visit", "peers", "five_packs", "live_check", "chart_speed", "findings_speed", "risks", "batch"),
    "patterns",
    *(
        "launch",
        "cold_screen",
        "two_photos",
        "day",
        "records_scale",
        "tables",
        "training_speed",
        "pacs",
        "department",
    ),
    "constitution",
    "department_view",
    "follow_up",
    "features",
    "training_scale",
)


def main(names):
    failed = []
    for name in names or SPEED:
        print(f"\n== {name}", flush=True)
        if subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}"]).returncode:
            failed.append(name)
    return f"Failed: {', '.join(failed)}" if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
