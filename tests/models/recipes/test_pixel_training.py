import numpy as np
import pytest

torch = pytest.importorskip("torch")


class Stop(Exception):
    pass


def weights_after(work, stop_at=None):
    from models.recipes.pixel_training import PixelRun, trained

    options = PixelRun(work, steps=6, batch=2)
    drawn = []

    def draw(rng, step):
        if step == stop_at:
            raise Stop
        drawn.append(step)
        picture = rng.integers(256, size=(8, 8, 3), dtype=np.uint8)
        return picture, (picture[None, 1:-1, 1:-1, 0] > 127).astype(np.float32)

    loss = torch.nn.functional.binary_cross_entropy_with_logits
    network = trained(lambda pretrained: torch.nn.Conv2d(3, 1, 3), draw, loss, "test", options)
    return network.weight.tolist(), sorted(set(drawn))


def test_a_stopped_recipe_goes_on_from_its_checkpoint_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr("models.recipes.pixel_training._CHECKPOINT_STEPS", 2)
    monkeypatch.setattr("os.cpu_count", lambda: 1)
    monkeypatch.setattr("cv2.setNumThreads", lambda count: None)
    unbroken, _ = weights_after(tmp_path / "unbroken")
    with pytest.raises(Stop):
        weights_after(tmp_path / "stopped", stop_at=3)
    assert weights_after(tmp_path / "stopped") == (unbroken, [2, 3, 4, 5])
