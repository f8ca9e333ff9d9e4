"""Every setting, read from the environment."""

import os
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated

from platformdirs import user_cache_dir, user_data_dir
from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
)

from viewcone.shared.errors import BadInputError

PREFIX = "VIEWCONE_"


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _origins(given: str | list[str]) -> list[str]:
    """As browsers spell them: in lower case, with neither a slash nor the usual port."""
    listed = given.replace(",", " ").split() if isinstance(given, str) else given
    origins = [
        re.sub(r"^(http://.*):80$|^(https://.*):443$", r"\1\2", it.lower().rstrip("/"))
        for it in listed
    ]
    for origin in origins:
        if not re.fullmatch(r"[a-z][a-z0-9+.-]*://[\w.:\[\]-]+", origin, re.ASCII):
            raise ValueError(f"'{origin}' is not an origin such as https://guide.example.org")
    return origins


class Settings(BaseModel):
    model_config = ConfigDict(
        alias_generator=lambda name: PREFIX + name.upper(), frozen=True, populate_by_name=True
    )

    # A folder, or s3://bucket[/prefix].
    store: str = Field(default_factory=lambda: str(Path(user_data_dir("viewcone")) / "store"))
    # redis://…; without it, jobs run on a local pool.
    broker: SecretStr | None = None

    s3_endpoint: str | None = Field(default=None, validation_alias="AWS_ENDPOINT_URL")
    s3_access_key: str | None = Field(default=None, validation_alias="AWS_ACCESS_KEY_ID")
    s3_secret_key: SecretStr | None = Field(default=None, validation_alias="AWS_SECRET_ACCESS_KEY")
    s3_session_token: SecretStr | None = Field(default=None, validation_alias="AWS_SESSION_TOKEN")
    # Without it, the bucket is asked for its region.
    s3_region: str | None = Field(
        default=None,
        pattern=r"^[A-Za-z0-9]([\w-]{0,61}[A-Za-z0-9])?$",
        validation_alias=AliasChoices("AWS_REGION", "AWS_DEFAULT_REGION"),
    )

    # A factor on the odds that a landmark needs: higher names fewer strangers, and misses more.
    strictness: float = Field(default=1.0, ge=0, le=100)

    # The size of the local pool, and a worker's default concurrency.
    processes: PositiveInt = Field(default_factory=_usable_cores)
    # How long a job may show no sign of life before its work is sent again.
    stall_seconds: PositiveFloat = 30
    # How long an ended job stays, with its results and any query photos kept for a retry, and
    # how long a removal can be undone.
    job_days: PositiveFloat = 7
    # How many answers to polled queries stay for that long.
    keep_answers: PositiveInt = 10_000
    # How often space is reclaimed. With 0, only when that is asked for.
    reclaim_hours: float = Field(default=1, ge=0, allow_inf_nan=False)
    # How many models reclaim keeps for rollback, beside the published one.
    keep_models: int = Field(default=2, ge=0)

    # Where this machine keeps a bucket's large parts, and how much of them beside those in use.
    cache: Path = Field(default_factory=lambda: Path(user_cache_dir("viewcone")) / "parts")
    cache_gb: PositiveFloat = 20

    # The administrator's key for `serve`. Without one, the first start makes a key.
    api_key: SecretStr | None = None
    # How many photos a server lets wait for an answer before it refuses more.
    queue_limit: PositiveInt = 64
    # A folder in which a server keeps each query's photo, position and answer. Unset: none is kept.
    keep_queries: Path | None = None
    # The sites whose pages may call the API, with commas between them.
    origins: Annotated[tuple[str, ...], BeforeValidator(_origins)] = ()
    # The addresses or networks whose X-Forwarded-For is believed, with commas between them.
    proxies: str = "127.0.0.0/8,10.0.0.0/8,172.16.0.0/12,192.168.0.0/16,::1,fc00::/7"
    # A folder of files such as sv.json, which add to the visitor's page's languages and phrases.
    translations: Path | None = None
    # How often one key may send feedback to one server.
    feedback_per_minute: PositiveInt = 120
    # How long visitors' photos wait for review, and how much room they may take.
    inbox_days: float = Field(default=30, gt=0, le=3650)
    inbox_mb: PositiveFloat = 1000

    @property
    def undo_since(self) -> datetime:
        return datetime.now(UTC) - timedelta(days=self.job_days)


def read_settings() -> Settings:
    """A variable that is empty counts as not set."""
    try:
        return Settings.model_validate({key.upper(): it for key, it in os.environ.items() if it})
    except ValidationError as error:
        problem = error.errors()[0]
        raise BadInputError(f"{problem['loc'][0]}={problem['input']}: {problem['msg']}") from None
