"""Every setting, read from the environment."""

import os
from pathlib import Path

from platformdirs import user_cache_dir, user_data_dir
from pydantic import AliasChoices, Field, PositiveFloat, PositiveInt, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from viewcone.shared.errors import BadInputError

PREFIX = "VIEWCONE_"


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX, env_ignore_empty=True, frozen=True, populate_by_name=True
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
    # How long an ended job stays, with its results and any query photos kept for a retry.
    job_days: PositiveFloat = 7

    # Where this machine keeps a bucket's large parts, and how much of them beside those in use.
    cache: Path = Field(default_factory=lambda: Path(user_cache_dir("viewcone")) / "parts")
    cache_gb: PositiveFloat = 20

    # The administrator's key for `serve`. Without one, the first start makes a key.
    api_key: SecretStr | None = None
    # How many photos a server lets wait for an answer before it refuses more.
    queue_limit: PositiveInt = 64
    # A folder in which a server keeps each query's photo and position. Unset: none is kept.
    keep_queries: Path | None = None


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0]).upper()
        variable = name if name.startswith("AWS_") else PREFIX + name
        raise BadInputError(f"{variable}={problem['input']}: {problem['msg']}") from None
