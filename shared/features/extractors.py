"""The extractors that a model can name. A new one is a module beside this, and a line here."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from viewcone.shared.config import DEFAULT, FeatureConfig, Weights
from viewcone.shared.errors import ConflictError
from viewcone.shared.features.dinov2 import Dinov2
from viewcone.shared.features.embedding import GlobalExtractor
from viewcone.shared.features.local import LocalExtractor
from viewcone.shared.features.sift import Sift

LOCAL_EXTRACTORS: dict[str, Callable[[FeatureConfig], LocalExtractor]] = {"sift2": Sift}


def local_extractor(config: FeatureConfig) -> LocalExtractor:
    return LOCAL_EXTRACTORS[config.extractor](config)


DEFAULT_EXTRACTOR = local_extractor(DEFAULT.features)


def pinned(source: str) -> Weights:
    """These weights as they are now, so that no worker uses others under the same name."""
    source = str(Path(source).resolve()) if Path(source).is_dir() else source
    return Weights(source=source, digest=Dinov2(source).digest)


@lru_cache(1)
def global_extractor(weights: Weights) -> GlobalExtractor:
    extractor = Dinov2(weights.source)
    if extractor.digest != weights.digest:
        raise ConflictError(
            f"the weights {weights.source} are not those that the model was trained with: "
            "put those back, or run `viewcone train --deep` again"
        )
    return extractor
