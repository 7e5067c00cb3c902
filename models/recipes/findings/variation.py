"""The same tongue as another instrument would show it."""

import cv2
import numpy as np
from numpy.random import Generator

from models.measurements.tongue_map import INPUT_SIDE, TRIM
from models.recipes.effects import noise_map, recorded, relit
from models.subject import SIDE, Labels, Pixels, Subject


def reframed(rng: Generator, tongue: Subject) -> tuple[Pixels, Labels]:
    """The network's picture and the mask, which is never exact."""
    turn = cv2.getRotationMatrix2D((0, 0), rng.normal(0, 6), INPUT_SIDE / (SIDE - 2 * TRIM))[:, :2]
    linear = turn * rng.uniform(0.9, 1.05) * rng.uniform(0.96, 1.04, 2) * (rng.choice((-1, 1)), 1)
    shift = INPUT_SIDE / 2 - linear.sum(axis=1) * SIDE / 2 + rng.normal(0, 4, 2)
    size = (INPUT_SIDE, INPUT_SIDE)
    rgb = cv2.warpAffine(tongue.rgb, np.column_stack([linear, shift]), size)
    mask = cv2.warpAffine(tongue.labels, np.column_stack([linear, shift + rng.normal(0, 1.2, 2)]), size)
    if rng.random() < 0.12:  # a crop so tight that it loses some of the root
        _, top, _, height = cv2.boundingRect(mask)
        cut = top + int(height * rng.uniform(0.03, 0.18))
        rgb[:cut], mask[:cut] = 0, 0
    return rgb, mask


def photographed(rng: Generator, rgb: Pixels, mask: Labels) -> Pixels:
    rgb = _in_other_relief(rng, rgb)
    if rng.random() < 0.5:
        rgb = _shadowed(rng, rgb, mask)
    change = rng.uniform(0.2, 0.9)  # all of it would hide the very colours that were labelled
    rgb = cv2.addWeighted(relit(rng, rgb), change, rgb, 1 - change, 0)
    if rng.random() < 0.25:
        rgb = cv2.GaussianBlur(rgb, (0, 0), rng.uniform(0.4, 1.2))
    return recorded(rng, rgb)


def _in_other_relief(rng: Generator, rgb: Pixels) -> Pixels:
    """Lamps and cameras differ in how strongly they show each size of detail, and in how much glints."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY).astype(np.float32)
    fine, coarse = cv2.GaussianBlur(grey, (0, 0), 1.3), cv2.blur(cv2.blur(grey, (11, 11)), (11, 11))
    broad = cv2.blur(cv2.blur(coarse, (41, 41)), (41, 41))
    gains = np.exp(rng.normal(0, 0.25) + rng.normal(0, 0.25, 3)).astype(np.float32) - 1
    change = gains[0] * (grey - fine) + gains[1] * (fine - coarse) + gains[2] / 2 * (coarse - broad)
    rgb = cv2.multiply(rgb, cv2.merge([np.maximum(1 + change / (grey + 20), 0.3)] * 3), dtype=cv2.CV_8U)
    gloss, peaks = rng.random(), np.maximum(grey - coarse - float(rng.uniform(1, 6)), 0)
    if gloss < 0.25:  # a flash
        wet = np.clip(noise_map(rng, len(rgb), rng.integers(3, 8)) * 3 - 1.5, 0, 1)
        return cv2.add(rgb, cv2.merge([peaks * wet * float(rng.uniform(2, 9))] * 3), dtype=cv2.CV_8U)
    if gloss < 0.45:  # crossed polarisers
        return cv2.subtract(rgb, cv2.merge([peaks * float(rng.uniform(0.4, 0.9))] * 3), dtype=cv2.CV_8U)
    return rgb


def _shadowed(rng: Generator, rgb: Pixels, mask: Labels) -> Pixels:
    """The upper lip's shadow, soft or hard, in which light that the mouth has reddened remains."""
    _, top, _, height = cv2.boundingRect(mask)
    steps = np.arange(len(rgb), dtype=np.float32)
    down, across = (steps[:, None] - top) / height, steps / len(rgb) - 0.5
    edge = rng.uniform(0.05, 0.35) + rng.normal(0, 0.2) * across - rng.uniform(0, 1) * across**2
    edge = edge + (noise_map(rng, len(rgb), 4) - 0.5) * 0.08
    shade = 1 / (1 + np.exp(np.clip((down - edge) * rng.uniform(8, 50), -20, 20)))
    if rng.random() < 0.3:  # from a lamp to one side
        side = across * rng.choice((-1, 1)) + (noise_map(rng, len(rgb), 6) - 0.5) * 0.25
        shade = np.maximum(shade, np.clip((side - rng.uniform(0, 0.25)) * rng.uniform(2, 8), 0, 1))
    lost = rng.uniform(0.15, 0.7) * np.array([rng.uniform(0.8, 1), 1, rng.uniform(0.95, 1.15)])
    return cv2.multiply(
        rgb, cv2.merge([(1 - shade * each).astype(np.float32) for each in lost]), dtype=cv2.CV_8U
    )
