"""Models of earlier formats answer through today's recogniser. Their parts serve as they are."""

from typing import Annotated, Any

from pydantic import BeforeValidator

from viewcone.shared.config import Config

# What the parts of a model were learnt by. The rest of an earlier configuration was for rules and
# signals that no longer exist. Format 1 has none, and takes the defaults of these sections.
_LEARNT_BY = ("features", "vocabulary", "phrases")


def _upgraded(config: Any) -> Any:
    is_earlier = isinstance(config, dict) and "fitted" not in config
    return {name: config[name] for name in _LEARNT_BY} if is_earlier else config


RecordedConfig = Annotated[Config, BeforeValidator(_upgraded)]
