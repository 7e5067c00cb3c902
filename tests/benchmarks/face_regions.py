"""The face's regions against the 189 points of the neutral London faces."""

import os
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np

from models.recipes import london
from models.segmentation.face import FaceSegmenter
from models.segmentation.face_regions import fill
from models.subject import Region


def score(segmenter, people):
    scores = defaultdict(list)
    for person in people:
        rgb, points = cv2.imread(str(person.neutral), cv2.IMREAD_COLOR_RGB), person.points
        labels = segmenter.find(rgb).labels_on_photo(rgb.shape[1::-1])
        lips, face = (
            fill(np.zeros_like(labels), points[part]) > 0 for part in (london.OUTER_LIPS, london.OUTLINE)
        )
        found = labels == Region.LIPS
        marks = np.vstack([points[london.PUPILS], points[[74, 84]].mean(0), points[[79, 85]].mean(0)]).astype(
            int
        )
        scores["six regions found"].append(np.bincount(labels.ravel(), minlength=7)[1:7].min() > 0)
        scores["lip Dice"].append(2 * (found & lips).sum() / (found.sum() + lips.sum()))
        scores["pupils and brows left out"].append(not labels[marks[:, 1], marks[:, 0]].any())
        scores["labelled pixels inside the outline"].append(face[labels > 0].mean())
        scores["share of the outline labelled"].append((labels[face] > 0).mean())
    return {name: np.array(values, float) for name, values in scores.items()}


def main():
    people = london.volunteers(Path(os.environ["WANGZHEN_DATASETS"]))
    scores = score(FaceSegmenter(), people)
    unseen, groups = np.array([p.held_back for p in people]), np.array([p.ethnic_group for p in people])
    halves = {"trained on": ~unseen, "never trained on": unseen}
    for title, chosen in (
        halves | {f"  {group}": unseen & (groups == group) for group in np.unique(groups[unseen])}
    ).items():
        print(f"{title} ({chosen.sum()})")
        for name, values in scores.items():
            print(f"    {name}: mean {values[chosen].mean():.3f}, worst {values[chosen].min():.3f}")


if __name__ == "__main__":
    main()
