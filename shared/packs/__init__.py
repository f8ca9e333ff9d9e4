"""Offline packs: a city as one ONNX graph, from pixels and tags to probabilities."""
