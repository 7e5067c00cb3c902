"""Running a shipped network in OpenCV's dnn."""

import sys
import threading
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from resources.held_files import patiently
from resources.installed import require_as_installed


class Network:
    """An ONNX or TFLite file, loaded at first use. Safe to call from several threads."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._net: cv2.dnn.Net | None = None
        self._first_shapes: dict[str, tuple[int, ...]] = {}
        self._lock = threading.RLock()

    def load(self) -> "cv2.dnn.Net":
        """For a caller who has time before the first run."""
        with self._lock:
            if self._net is None:  # from bytes: on Windows OpenCV cannot open a path with Chinese in it
                read = (
                    cv2.dnn.readNetFromTFLite if self._path.suffix == ".tflite" else cv2.dnn.readNetFromONNX
                )
                content = patiently(np.fromfile, self._path, np.uint8)
                require_as_installed(self._path, content.data)
                self._net = read(content)
            return self._net

    def run(self, outputs: tuple[str, ...], **inputs: NDArray[np.generic]) -> list[NDArray[np.float32]]:
        """The named outputs, in order, for the named inputs."""
        with self._lock:
            if sys.platform == "win32" and self._outgrown(inputs):
                self._net, self._first_shapes = None, {}
            net = self.load()
            for name, value in inputs.items():
                self._first_shapes.setdefault(name, value.shape)
                net.setInput(value, name)
            return [np.array(output) for output in net.forward(list(outputs))]

    def _outgrown(self, inputs: dict[str, NDArray[np.generic]]) -> bool:
        """OpenCV 5.1 for Windows crashes on an input that is larger than the network's first one."""
        first = self._first_shapes
        return any(np.greater(inputs[name].shape, first[name]).any() for name in inputs.keys() & first.keys())
