"""Drawn patients and tiny untrained encoders, on which a whole run takes seconds."""

import json
from functools import cache, partial

import cv2
import numpy as np

from models.intake import Intake
from models.risk.model_input import Observation
from models.subject import SIDE, Region, Square, Subject
from models.training.cache import digest
from models.training.data.cohort import Case
from tests.models.measurements.drawn import measured

WORDS = "舌红苔黄白淡有齿痕薄厚"


class MemoryCache(dict):
    def put(self, key, data):
        self[key] = data


def save_tiny_encoders(folder):
    """Folders laid out as the hub's, by role."""
    import timm
    import torch
    from safetensors.torch import save_file
    from transformers import BertConfig, BertModel

    torch.manual_seed(0)
    resnet = ("test_resnet", {"channels": (4, 4, 8, 8), "stem_width": 4})
    networks = {
        "swin": (
            "swin_tiny_patch4_window7_224",
            {"embed_dim": 4, "depths": (0, 0, 0, 1), "num_heads": (1,) * 4},
        ),
        "vit": ("vit_tiny_patch16_224", {"embed_dim": 12, "depth": 1}),
        "resnet18": resnet,
        "resnet34": resnet,
    }
    for role, (architecture, arguments) in networks.items():
        (folder / role).mkdir(parents=True)
        network = timm.create_model(architecture, **arguments)
        save_file(network.state_dict(), folder / role / "model.safetensors")
        config = {
            "architecture": architecture,
            "model_args": arguments,
            "pretrained_cfg": network.pretrained_cfg,
        }
        (folder / role / "config.json").write_text(json.dumps(config))
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS]
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    BertModel(BertConfig(vocab_size=len(vocabulary), **sizes)).save_pretrained(folder / "bert")
    (folder / "bert/vocab.txt").write_text("\n".join(vocabulary), "utf-8")
    return {role: str(folder / role) for role in (*networks, "bert")}


def _labels(view):
    labels = cv2.ellipse(np.zeros((SIDE, SIDE), np.uint8), (192, 192), (130, 160), 0, 0, 360, 1, -1)
    if view == "face":
        bands = [Region.FOREHEAD, Region.ZYGOMA, Region.NOSE, Region.CHEEK, Region.LIPS, Region.JAW]
        labels *= np.repeat(np.uint8(bands), SIDE // len(bands))[:, None]
    return labels


@cache
def observation(view, number, marked, tint=(0, 0, 0)):
    """A marked tongue is yellower; a marked face has redder cheeks."""
    random, labels = np.random.default_rng([number, view == "face"]), _labels(view)
    mottle = cv2.resize(random.normal(0, 5, (48, 48, 3)).astype(np.float32), (SIDE, SIDE))
    rgb = (
        mottle
        + np.float32((190, 125, 125) if view == "tongue" else (200, 160, 135))
        + random.normal(0, 2, 3)
        + tint
    )
    if marked and view == "tongue":
        rgb[60:260, 110:274] += (10, 35, -30)
    elif marked:
        rgb[labels == Region.CHEEK] += (20, -25, -20)
    subject = Subject(view, Square(0.2, 0.2, 0.5, 0.5), rgb.clip(0, 255).astype(np.uint8), labels)
    return Observation(subject, measured(subject), {"coating_colour": "white", "cracks": "none"})


def observe(number, marked, views):
    return {view: observation(view, number, marked) for view in views}


def case(number, outcome=None, **patient):
    """Odd numbers are marked, and unless told otherwise have the outcome. Age and sex tell nothing."""
    marked = number % 2 == 1
    answers = {
        "age_years": 30 + number // 2 * 7 % 40,
        "sex": "female" if number // 2 % 2 else "male",
        "description": "舌红，苔黄厚" if marked else "舌淡红，苔薄白，有齿痕",
    }
    return Case(
        f"P{number}",
        Intake(**answers | patient),
        outcome or ("yes" if marked else "no"),
        {view: digest(view, number) for view in ("tongue", "face")},
        partial(observe, number, marked),
    )


def cohort(count=44):
    return [case(number) for number in range(count)]
