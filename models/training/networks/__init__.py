"""The pretrained encoders, the training loop, its checkpoints, and the export to ONNX."""
