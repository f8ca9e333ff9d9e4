"""A pack's first half: from pixels to the network's vector and patches, as `Dinov2.embed` goes."""

from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import helper

from viewcone.shared.features.dinov2 import IMAGENET_DEVIATION, IMAGENET_MEAN, Network, grid_for
from viewcone.shared.packs.tracing import FLOAT, Graph, Tensor, sizes_of

NETWORK = "network/"  # starts the names of the constants that are the same in every pack


class Seen(NamedTuple):
    vector: Any  # (d,) of length 1
    bits: Any  # (rows × columns, d) the patches' signatures
    rows: Any
    columns: Any


def describe(graph: Graph, image: Any, network: Network) -> Seen:
    size = graph.node("Shape", image).astype(FLOAT)
    rows, columns = grid_for(size[1] / size[0])
    side, width = len(network.projection), network.projection.shape[-1]
    resized = _resized(
        graph, image[None], (1, rows * side, columns * side, 3), "linear", antialias=1
    )
    pixels = (resized.astype(FLOAT) / 255 - IMAGENET_MEAN) / IMAGENET_DEVIATION
    patches = pixels.reshape(rows, side, columns, 3 * side).transpose(0, 2, 1, 3)

    def stored(name: str, values: np.ndarray) -> Any:
        return graph.constant(np.ascontiguousarray(values), NETWORK + name)

    positions = stored("positions", network.positions.transpose(2, 0, 1)[None])
    positions = _resized(graph, positions, (1, width, rows, columns), "cubic")
    projection = stored("projection", network.projection.reshape(-1, width))
    tokens = patches.reshape(-1, 3 * side * side) @ projection
    tokens += positions.reshape(width, -1).transpose(1, 0)
    first = stored("first", network.first_tokens)
    token, values = _encoded(graph, np.concatenate([first, tokens])[None], network)
    vector = token[0, 0] / np.sqrt((token[0, 0] * token[0, 0]).sum(axis=0))
    return Seen(vector, values[0, len(network.first_tokens) :] > 0, rows, columns)


def _resized(graph: Graph, values: Any, shape: tuple[Any, ...], mode: str, **options: int) -> Any:
    return graph.node("Resize", values, None, None, sizes_of(graph, *shape), mode=mode, **options)


def _encoded(graph: Graph, tokens: Any, network: Network) -> list[Any]:
    encoder = onnx.compose.add_prefix_graph(float_encoder(network).graph, NETWORK)
    graph.nodes.append(helper.make_node("Identity", [tokens.name], [encoder.input[0].name]))
    graph.nodes += encoder.node
    graph.constants += encoder.initializer
    return [Tensor(graph, output.name) for output in encoder.output]


def float_encoder(network: Network) -> onnx.ModelProto:
    """The server's encoder in floating point. Its weights are still stored in eight bits.

    Eight-bit arithmetic is faster, but amplifies the last bit of each machine's rounding until
    their scores differ by tenths.
    """
    model, nodes = onnx.load_from_string(network.encoder.tobytes()), []
    for node in model.graph.node:
        if node.op_type != "DynamicQuantizeMatMul":
            nodes.append(node)
            continue
        (state, levels, steps, _, bias), [result] = node.input, node.output
        nodes += [
            helper.make_node("Cast", [levels], [f"{result} levels"], to=FLOAT),
            helper.make_node("Mul", [f"{result} levels", steps], [f"{result} weights"]),
            helper.make_node("MatMul", [state, f"{result} weights"], [f"{result} product"]),
            helper.make_node("Add", [f"{result} product", bias], [result]),
        ]
    model.graph.ClearField("node")
    model.graph.node.extend(nodes)
    return model
