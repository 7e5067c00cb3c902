import numpy as np
import pytest

from models.network import Network

onnx = pytest.importorskip("onnx")


def test_one_network_answers_batches_that_grow_and_shrink(tmp_path):
    """As a pack's classifier does: one row for the risk, and then thousands for its explanation."""
    random, make = np.random.default_rng(0), onnx.helper
    shapes = {"a": (64, 60), "b": (64,), "c": (2, 64), "d": (2,)}
    weights = {name: random.normal(0, 0.1, shape).astype(np.float32) for name, shape in shapes.items()}
    graph = make.make_graph(
        [
            make.make_node("Gemm", ["rows", "a", "b"], ["sums"], transB=1),
            make.make_node("Relu", ["sums"], ["hidden"]),
            make.make_node("Gemm", ["hidden", "c", "d"], ["scores"], transB=1),
        ],
        "classifier",
        [make.make_tensor_value_info("rows", onnx.TensorProto.FLOAT, (5, 60))],
        [make.make_tensor_value_info("scores", onnx.TensorProto.FLOAT, (5, 2))],
        [onnx.numpy_helper.from_array(value, name) for name, value in weights.items()],
    )
    model = make.make_model(graph, opset_imports=[make.make_opsetid("", 17)], ir_version=8)
    (file := tmp_path / "分类.onnx").write_bytes(model.SerializeToString())
    network, (a, b, c, d) = Network(file), weights.values()
    for count in (1, 50, 1, 7, 50, 8000, 1, 3000, 8000):
        rows = random.normal(size=(count, 60)).astype(np.float32)
        (scores,) = network.run(("scores",), rows=rows)
        assert np.allclose(scores, np.maximum(rows @ a.T + b, 0) @ c.T + d, atol=1e-5), count
