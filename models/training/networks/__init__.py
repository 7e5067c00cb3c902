"""The pretrained encoders, shared layers, the training loop, its checkpoints, and the export to ONNX."""
