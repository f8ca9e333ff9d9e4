"""DINOv2's vision transformer as an ONNX graph, written straight from the makers' tensors."""

from itertools import count
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from viewcone.shared.tensors import Tensors

_HEAD_WIDTH = 64  # in every size of DINOv2
_EPSILON = 1e-6
# Seven bits, not eight: without VNNI, x86 adds two byte products in 16 bits, which would overflow.
_WEIGHT_LEVELS = 63
_RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's fused operators


def encoder(tensors: Tensors, quantised: bool) -> bytes:
    """A model that takes (1, n, d) embedded `tokens`, the class token first.

    It gives that token's final state, (1, 1, d), and the last layer's (1, n, d) value vectors.
    """
    graph = _Graph(tensors, quantised)
    layers = sum(name.endswith("norm1.weight") for name in tensors)
    state = "tokens"
    for layer in range(layers):
        state, values = graph.block(state, f"encoder.layer.{layer}.", is_last=layer == layers - 1)
    tokens, *outputs = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, length, graph.width])
        for name, length in (("tokens", "n"), (graph.norm(state, "layernorm"), 1), (values, "n"))
    )
    whole = helper.make_graph(graph.nodes, "dinov2", [tokens], outputs, graph.constants)
    operators = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
    return helper.make_model(whole, opset_imports=operators, ir_version=8).SerializeToString()


class _Graph:
    def __init__(self, tensors: Tensors, quantised: bool) -> None:
        self._tensors, self._quantised = tensors, quantised
        self._names = map(str, count())
        self.width = len(tensors["layernorm.weight"])
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def block(self, state: str, prefix: str, is_last: bool) -> tuple[str, str]:
        """The names of a transformer block's output, and of its attention's value vectors."""
        asking = normed = self.norm(state, prefix + "norm1")
        values = self._linear(normed, prefix + "attention.attention.value")
        if is_last:  # only the class token is read, so only it need attend
            first = np.array([0]), np.array([1]), np.array([1])
            state, asking = (self._node("Slice", each, *first) for each in (state, normed))
        attended = self._node(
            "MultiHeadAttention",
            self._linear(asking, prefix + "attention.attention.query"),
            self._linear(normed, prefix + "attention.attention.key"),
            values,
            num_heads=self.width // _HEAD_WIDTH,
            domain=_RUNTIME,
        )
        change = self._linear(attended, prefix + "attention.output.dense", prefix + "layer_scale1")
        state = self._node("Add", state, change)
        change = self._feed_forward(self.norm(state, prefix + "norm2"), prefix)
        return self._node("Add", state, change), values

    def norm(self, state: str, name: str) -> str:
        gain, bias = self._tensors[name + ".weight"], self._tensors[name + ".bias"]
        return self._node("LayerNormalization", state, gain, bias, epsilon=_EPSILON)

    def _feed_forward(self, state: str, prefix: str) -> str:
        hidden = self._node("Gelu", self._linear(state, prefix + "mlp.fc1"), domain=_RUNTIME)
        return self._linear(hidden, prefix + "mlp.fc2", prefix + "layer_scale2")

    def _linear(self, state: str, name: str, layer_scale: str | None = None) -> str:
        gain = self._tensors[layer_scale + ".lambda1"] if layer_scale else np.float32(1)
        matrix, bias = (
            self._tensors[name + ".weight"].T * gain,
            self._tensors[name + ".bias"] * gain,
        )
        if not self._quantised:
            return self._node("Add", self._node("MatMul", state, matrix), bias)
        steps = np.maximum(np.abs(matrix).max(axis=0), np.float32(1e-12)) / _WEIGHT_LEVELS
        levels = np.rint(matrix / steps).astype(np.int8)
        return self._node("DynamicQuantizeMatMul", state, levels, steps, "", bias, domain=_RUNTIME)

    def _node(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self.nodes.append(helper.make_node(operator, names, [next(self._names)], **attributes))
        return self.nodes[-1].output[0]

    def _constant(self, values: np.ndarray) -> str:
        self.constants.append(numpy_helper.from_array(values, next(self._names)))
        return self.constants[-1].name
