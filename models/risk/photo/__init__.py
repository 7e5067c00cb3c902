"""A trained pack at the station: ONNX in OpenCV, with no torch. Training reads photos with this too."""
