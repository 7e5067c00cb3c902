import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest

from models.network import Network
from models.segmentation import surface, tongue
from resources import FOLDER

torch = pytest.importorskip("torch")


@pytest.mark.parametrize("view", ["tongue", "face"])
def test_a_network_started_from_shipped_weights_answers_as_they_do(view):
    from models.recipes.surface.network import surface_network
    from models.recipes.tongue.network import tongue_network
    from models.recipes.warm_start import warm_start

    kind, weights = {
        "tongue": (tongue_network, tongue.WEIGHTS),
        "face": (surface_network, surface.WEIGHTS / "face.onnx"),
    }[view]
    picture = cv2.resize(cv2.imread(str(FOLDER / f"practice/{view}.jpg"), cv2.IMREAD_COLOR_RGB), (224, 224))
    network, blob = kind(pretrained=False), cv2.dnn.blobFromImage(picture, 1 / 255)
    warm_start(network, weights, np.stack([picture[::-1], picture // 2]))
    ours = network.eval()(torch.from_numpy(blob)).detach().numpy()
    assert ours == pytest.approx(Network(weights).run(("logits",), rgb=blob)[0], abs=0.02)


def test_weights_moved_all_the_way_back_answer_as_their_start_does(tmp_path):
    from models.recipes.warm_start import move_back

    start, moved = surface.WEIGHTS / "face.onnx", shutil.copy(surface.WEIGHTS / "tongue.onnx", tmp_path)
    move_back(moved, start, 1)
    blob = np.random.default_rng(0).random((1, 3, 64, 64), np.float32)
    ours, theirs = (Network(Path(each)).run(("logits",), rgb=blob)[0] for each in (moved, start))
    assert ours == pytest.approx(theirs, abs=0.05)
