"""Writing an ONNX graph in NumPy's own words, so that one formula serves arrays and packs alike.

All arithmetic is in float32, and a truth value is 0 or 1. Only indices are integers.
"""

from collections.abc import Callable, Sequence
from itertools import count
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from onnx import TensorProto, helper, numpy_helper

OPSET = 18
FLOAT: Any = TensorProto.FLOAT
INDEX: Any = TensorProto.INT64


class Graph:
    def __init__(self) -> None:
        self.inputs: list[Any] = []
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self._names = (f"t{number}" for number in count())

    def input(self, name: str, kind: int, shape: Sequence[int | str]) -> Any:
        self.inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return Tensor(self, name)

    def constant(self, values: np.ndarray, name: str = "") -> Any:
        """A constant that keeps the array's dtype."""
        self.constants.append(numpy_helper.from_array(values, name or next(self._names)))
        return Tensor(self, self.constants[-1].name)

    def node(self, operator: str, *inputs: Any, outputs: int = 1, **attributes: Any) -> Any:
        """An input that is no tensor becomes a constant, and None leaves an optional one out."""
        given = (it if it is None or isinstance(it, Tensor) else self.floats(it) for it in inputs)
        taken, names = (
            [it.name if it else "" for it in given],
            [next(self._names) for _ in range(outputs)],
        )
        self.nodes.append(helper.make_node(operator, taken, names, **attributes))
        return Tensor(self, names[0]) if outputs == 1 else [Tensor(self, it) for it in names]

    def floats(self, values: Any) -> Any:
        return self.constant(np.asarray(values, np.float32))

    def indices(self, *values: int) -> Any:
        return self.constant(np.array(values, np.int64))

    def model(self, outputs: dict[str, Any], shape: Sequence[int]) -> Any:
        ends = [helper.make_node("Identity", [it.name], [name]) for name, it in outputs.items()]
        declared = [helper.make_tensor_value_info(name, FLOAT, shape) for name in outputs]
        whole = helper.make_graph(self.nodes + ends, "pack", self.inputs, declared, self.constants)
        operators = [helper.make_opsetid("", OPSET), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(whole, opset_imports=operators, ir_version=8)


class Tensor(NDArrayOperatorsMixin):
    def __init__(self, graph: Graph, name: str) -> None:
        self.graph, self.name = graph, name

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, out: Any = None) -> Any:
        if operator := _OPERATORS.get(ufunc):
            return self.graph.node(operator, *inputs)
        if operator := _TESTS.get(ufunc):
            return self.graph.node(operator, *inputs).astype(FLOAT)
        return _FORMULAS[ufunc](*inputs)

    def __array_function__(self, function: Any, types: Any, given: Any, named: Any) -> Any:
        return _FUNCTIONS[function](self.graph, *given, **named)

    def __getitem__(self, places: Any) -> Any:
        """One axis after the other. A tensor of indices picks along its axis."""
        result, axis, graph = self, 0, self.graph
        for place in places if isinstance(places, tuple) else (places,):
            if place is None:
                result = graph.node("Unsqueeze", result, graph.indices(axis))
            elif not isinstance(place, slice):
                at = place if isinstance(place, Tensor) else graph.constant(np.array(place))
                result, axis = graph.node("Gather", result, at, axis=axis), axis - 1
            elif place != slice(None):
                ends = place.start or 0, place.stop or 2**31, axis
                result = graph.node("Slice", result, *map(graph.indices, ends))
            axis += 1
        return result

    def astype(self, kind: int) -> Any:
        return self.graph.node("Cast", self, to=kind)

    def reshape(self, *shape: Any) -> Any:
        """A size may be a tensor of one number."""
        is_fixed = not any(isinstance(size, Tensor) for size in shape)
        sizes = self.graph.indices(*shape) if is_fixed else sizes_of(self.graph, *shape)
        return self.graph.node("Reshape", self, sizes)

    def transpose(self, *axes: int) -> Any:
        return self.graph.node("Transpose", self, perm=axes)

    def sum(self, axis: int, keepdims: bool = False) -> Any:
        return self.graph.node("ReduceSum", self, self.graph.indices(axis), keepdims=keepdims)

    def mean(self, axis: int) -> Any:
        return self.graph.node("ReduceMean", self, self.graph.indices(axis), keepdims=False)

    def max(self, axis: int) -> Any:
        return self.graph.node("ReduceMax", self, self.graph.indices(axis), keepdims=False)

    def argmax(self, axis: int) -> Any:
        return self.graph.node("ArgMax", self, axis=axis, keepdims=False)

    def largest(self, count: int) -> list[Any]:
        """So many along the last axis, in order, and their indices."""
        return self.graph.node("TopK", self, self.graph.indices(count), outputs=2)


def sizes_of(graph: Graph, *sizes: Any) -> Any:
    numbers = (it[None] if isinstance(it, Tensor) else [it] for it in sizes)
    return graph.node("Concat", *numbers, axis=0).astype(INDEX)


def _sorted(graph: Graph, values: Tensor, axis: int) -> Any:
    every = graph.node("Shape", values, start=axis, end=axis + 1)
    return graph.node("TopK", values, every, outputs=2, axis=axis, largest=False)[0]


def _where(graph: Graph, condition: Any, *choices: Any) -> Any:
    return graph.node("Where", graph.node("Cast", condition, to=TensorProto.BOOL), *choices)


_OPERATORS: dict[Any, str] = {
    **{np.add: "Add", np.subtract: "Sub", np.multiply: "Mul", np.divide: "Div", np.power: "Pow"},
    **{np.negative: "Neg", np.absolute: "Abs", np.maximum: "Max", np.minimum: "Min"},
    **{np.exp: "Exp", np.log: "Log", np.sqrt: "Sqrt", np.floor: "Floor", np.rint: "Round"},
    **{np.sin: "Sin", np.cos: "Cos", np.arccos: "Acos", np.matmul: "MatMul"},
}
_TESTS: dict[Any, str] = {
    **{np.less: "Less", np.less_equal: "LessOrEqual", np.isnan: "IsNaN"},
    **{np.greater: "Greater", np.greater_equal: "GreaterOrEqual"},
}
_FORMULAS: dict[Any, Callable[..., Any]] = {
    np.invert: lambda truth: 1 - truth,
    np.log1p: lambda value: np.log(1 + value),
    np.hypot: lambda first, second: np.sqrt(first * first + second * second),
    np.degrees: lambda radians: radians * (180 / np.pi),
    np.radians: lambda degrees: degrees * (np.pi / 180),
}
_FUNCTIONS: dict[Any, Callable[..., Any]] = {
    np.where: _where,
    np.sort: _sorted,
    np.clip: lambda graph, *given: graph.node("Clip", *given),
    np.nan_to_num: lambda graph, values: _where(graph, np.isnan(values), 0, values),
    np.concatenate: lambda graph, parts, axis=0: graph.node("Concat", *parts, axis=axis),
    np.column_stack: lambda graph, columns: graph.node(
        "Concat", *(it[:, None] for it in columns), axis=1
    ),
    np.take_along_axis: lambda graph, *given, axis: graph.node("GatherElements", *given, axis=axis),
}
