"""Tables for the commands to read."""

import csv

import cv2
import numpy as np

from resources import FOLDER
from tests.picture_files import read_picture, write_picture


def write(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return str(path)


def bodies(count=120):
    waists = np.random.default_rng(0).uniform(70, 100, count).round()
    return [
        {"id": n, "age": 40 + n % 30, "waist": waist, "脂肪肝": "是" if waist > 85 else "否"}
        for n, waist in enumerate(waists)
    ]


def flushed(tmp_path, seed):
    face = cv2.resize(
        read_picture(FOLDER / "practice/face.jpg"), None, fx=0.4, fy=0.4, interpolation=cv2.INTER_AREA
    )
    random, rows = np.random.default_rng(seed), []
    for number in range(40):
        gains = random.normal(1, 0.01, 3) * (0.9, 0.9, 1) if number % 2 else random.normal(1, 0.01, 3)
        write_picture(tmp_path / f"{number}.png", (face * gains).clip(0, 255).astype(np.uint8))
        rows.append(
            {"id": 100 * seed + number, "face": f"{number}.png", "age": 40 + number // 2, "flush": number % 2}
        )
    rows += [
        {"id": 40, "face": "lost.png", "age": 50, "flush": 1},
        {"id": 41, "face": "", "age": 50, "flush": ""},
    ]
    return write(tmp_path / "faces.csv", rows)
