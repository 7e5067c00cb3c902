"""SAM ViT-B beside the station's tongue network, on every sixth `biohit` photo."""

import os
import time
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np

from devices.photo import read_photo
from models.segmentation.sam import Sam
from models.segmentation.sam_engine import SamSegmenter
from models.segmentation.sam_prompt import Prompt, SamWeights
from models.segmentation.tongue import TongueSegmenter
from tests.benchmarks.tongue_masks import biohit, found_mask, iou, true_mask


def clicked(sam, rgb, truth):
    """The whole photo at 1024 px, with one click at the tongue's true centre."""
    moments = cv2.moments(truth.view(np.uint8))
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"] / truth.shape[::-1]
    return sam.mask(sam.encode(rgb), Prompt(inside=(tuple(centre),))) > 0


def main():
    own, sam = TongueSegmenter(), Sam(SamWeights())
    engine = SamSegmenter(own, SamWeights())
    ways = {
        "Tongue network": lambda rgb, _: found_mask(own, rgb),
        "--engine sam": lambda rgb, _: found_mask(engine, rgb),
        "SAM, whole photo, one click": lambda rgb, truth: clicked(sam, rgb, truth),
    }
    results = defaultdict(list)
    for source in biohit(Path(os.environ["WANGZHEN_DATASETS"]))[::6]:
        rgb, truth = read_photo(source.photo).rgb, true_mask(source)
        for name, way in ways.items():
            wall, cpu = time.perf_counter(), time.process_time()
            overlap = iou(way(rgb, truth), truth)
            results[name].append((overlap, time.perf_counter() - wall, time.process_time() - cpu))
    for name, rows in results.items():
        overlaps, wall, cpu = np.array(rows).T
        print(
            f"{name}: IoU {overlaps.mean():.3f}, worst {overlaps.min():.3f}, of {len(rows)} photos; "
            f"median {np.median(wall):.3f} s, {np.median(cpu):.3f} s of CPU"
        )


if __name__ == "__main__":
    main()
