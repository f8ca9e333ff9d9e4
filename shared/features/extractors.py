"""The extractors that a model can name. A new one is a module beside this, and a line here."""

from collections.abc import Callable

from viewcone.shared.config import DEFAULT, FeatureConfig
from viewcone.shared.features.dinov2 import Dinov2
from viewcone.shared.features.embedding import GlobalExtractor
from viewcone.shared.features.local import LocalExtractor
from viewcone.shared.features.sift import Sift
from viewcone.shared.tensors import Tensors

LOCAL_EXTRACTORS: dict[str, Callable[[FeatureConfig], LocalExtractor]] = {"sift2": Sift}
NETWORKS: list[type[GlobalExtractor]] = [Dinov2]


def local_extractor(config: FeatureConfig) -> LocalExtractor:
    return LOCAL_EXTRACTORS[config.extractor](config)


DEFAULT_EXTRACTOR = local_extractor(DEFAULT.features)


def global_extractor(tensors: Tensors, digest: str) -> GlobalExtractor:
    """The network that these weights are for."""
    return next(it for it in NETWORKS if it.accepts(tensors)).from_weights(tensors, digest)


def embedding_name(digest: str) -> str:
    """The name under which embeddings are stored. The digest tells the networks apart.

    The prefix is the same for every network. Change it when the same weights give other embeddings.
    """
    return f"dino2-{digest[:16]}"
