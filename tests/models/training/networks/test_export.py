from contextlib import nullcontext

import pytest

torch = pytest.importorskip("torch")


@pytest.mark.parametrize(
    ("size", "everywhere", "passes"),
    [("largest", False, False), ("root_mean_square", False, True), ("root_mean_square", True, False)],
)
def test_an_export_that_opencv_answers_differently_is_refused(tmp_path, size, everywhere, passes):
    from models.training.networks import export

    error = torch.full((1, 1000), 3e-4 * everywhere)
    error[0, 0] = 3e-4

    class OffOnceExported(torch.nn.Module):
        def forward(self, values):
            return values + error if torch.onnx.is_in_onnx_export() else values

    with nullcontext() if passes else pytest.raises(RuntimeError, match="differs from torch"):
        fed = {"values": torch.ones(1, 1000)}
        export.export_onnx(OffOnceExported(), fed, ("out",), tmp_path / "a.onnx", getattr(export, size))
