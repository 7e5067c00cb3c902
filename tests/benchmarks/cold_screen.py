"""`wangzhen screen` from its start to its exit, beside a process that decodes both photos with OpenCV."""

import sys
import tempfile
from pathlib import Path

from models.subject import VIEWS
from tests.benchmarks.cold import compare_starts, whole
from tests.benchmarks.visit import camera_jpeg

ROUNDS = 9
_DECODE = "import sys, cv2; assert all(cv2.imread(path) is not None for path in sys.argv[1:])"
_PATIENT = (
    "--age 58 --sex female --height 160 --weight 70 --waist 90 --hip 100 --chest-pain typical "
    "--diabetes no --dyslipidaemia yes --smoking no --hypertension no"
)


def main(rounds=ROUNDS):
    with tempfile.TemporaryDirectory() as scratch:
        tongue, face = photos = [Path(scratch, f"{view}.jpg") for view in VIEWS]
        for view, path in zip(VIEWS, photos, strict=True):
            path.write_bytes(camera_jpeg(view, grain=4))
        screen = "-m", "app", "screen", "--tongue", tongue, "--face", face, "--despite-quality"
        screen += tuple(_PATIENT.split())
        pdf = Path(scratch, "report.pdf")

        def one_round():
            pdf.unlink(missing_ok=True)
            return {
                f"Decoding two 18 MP photos of {face.stat().st_size / 1e6:.1f} MB": whole(
                    "-c", _DECODE, *photos
                ),
                "Screening them": whole(*screen, "--json"),
                "Screening them, in Chinese and with a PDF": whole(*screen, "--lang", "zh", "--pdf", pdf),
            }

        compare_starts(one_round, rounds)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
