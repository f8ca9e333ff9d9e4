"""A pack's graph as files. What seldom changes has a file of its own, so an update can skip it."""

import hashlib
from collections.abc import Sequence

from onnx import TensorProto
from onnx.external_data_helper import set_external_data

from viewcone.shared.config import Scorer
from viewcone.shared.features.dinov2 import Network
from viewcone.shared.packs.describing import NETWORK, describe
from viewcone.shared.packs.matching import REFERENCES
from viewcone.shared.packs.references import PackedClass
from viewcone.shared.packs.tracing import FLOAT, Graph
from viewcone.shared.packs.weighing import FITTED, scores_of

MODEL = "model.onnx"
_LEAST_BYTES = 1024  # a runtime must find small constants, such as shapes, in the graph itself
_ALIGNMENT = 64


def build_graph(
    network: Network, classes: Sequence[PackedClass], scorer: Scorer | None = None
) -> dict[str, bytes]:
    """The pack's files, by name."""
    graph, scorer = Graph(), scorer or Scorer.model_validate_json(FITTED.read_bytes())
    image = graph.input("image", TensorProto.UINT8, ["height", "width", 3])
    context = graph.input("context", FLOAT, [4])
    scores = scores_of(graph, describe(graph, image, network), context, classes, scorer)
    files = dict(_moved_out(graph, prefix) for prefix in (NETWORK, REFERENCES))
    model = graph.model({"scores": scores}, [sum(bool(each.landmark) for each in classes)])
    return files | {MODEL: model.SerializeToString()}


def _moved_out(graph: Graph, prefix: str) -> tuple[str, bytes]:
    """Moves large constants to a file, which is named by its hash so that none is mixed up."""
    own = (it for it in graph.constants if it.name.startswith(prefix))
    large = [constant for constant in own if len(constant.raw_data) >= _LEAST_BYTES]
    pieces = [it.raw_data + bytes(-len(it.raw_data) % _ALIGNMENT) for it in large]
    content, offset = b"".join(pieces), 0
    name = f"{prefix.rstrip('/')}-{hashlib.sha256(content).hexdigest()[:12]}.bin"
    for constant, piece in zip(large, pieces, strict=True):
        set_external_data(constant, name, offset, len(constant.raw_data))
        constant.ClearField("raw_data")
        offset += len(piece)
    return name, content
