"""Starting ONNX Runtime: on the processor, or on a GPU if its package for CUDA is installed."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import distributions
from typing import Any

import cv2

from viewcone.shared.errors import ConflictError

_GPU, _CPU = "CUDAExecutionProvider", "CPUExecutionProvider"
_PACKAGES = "onnxruntime", "onnxruntime-gpu"
_NO_TELEMETRY = "ORT_DISABLE_TELEMETRY"


def open_session(model: bytes, may_use_gpu: bool) -> Any:
    if all(any(distributions(name=name)) for name in _PACKAGES):
        raise ConflictError(
            "onnxruntime and onnxruntime-gpu are both installed, and have overwritten each "
            "other's files: uninstall both, and then install one of them"
        )
    with _without_telemetry():
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = cv2.getNumThreads()  # which is 1 in a worker
        if not (may_use_gpu and _GPU in onnxruntime.get_available_providers()):
            return onnxruntime.InferenceSession(model, options, [_CPU])
        onnxruntime.preload_dlls()  # which finds CUDA's libraries among Python's packages
        session = onnxruntime.InferenceSession(model, options, [_GPU, _CPU])
    if _GPU not in session.get_providers():  # the runtime would go on without a word
        raise ConflictError(
            "onnxruntime-gpu is installed, but could not start CUDA: check the driver with "
            "`nvidia-smi`, or install onnxruntime in its place"
        )
    return session


@contextmanager
def _without_telemetry() -> Iterator[None]:
    """The runtime reads this as it starts, and reports to its makers otherwise."""
    is_ours = _NO_TELEMETRY not in os.environ
    os.environ.setdefault(_NO_TELEMETRY, "1")
    try:
        yield
    finally:
        if is_ours:
            del os.environ[_NO_TELEMETRY]
