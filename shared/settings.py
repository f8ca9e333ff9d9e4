"""Every setting, read from the environment. docs/reference/settings.md is generated from this."""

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

    store: str = Field(
        default_factory=lambda: str(Path(user_data_dir("viewcone")) / "store"),
        description="The folder or `s3://bucket[/prefix]` that holds the photos, the catalogue and "
        "the models. Without it, the store is `viewcone/store` in the user's data "
        "folder.",
        examples=["s3://viewcone/stockholm"],
    )
    broker: SecretStr | None = Field(
        default=None,
        description="The Redis server through which jobs reach workers. Several stores may share "
        "one. Without it, there is no cluster, and jobs run in local processes. An "
        "address with `rediss://` checks certificates, and takes the parameters "
        "`?ssl_ca_certs=FILE`, `ssl_certfile`, `ssl_keyfile` and `ssl_cert_reqs=none`. "
        "`CELERY_BROKER_URL` is ignored.",
        examples=["redis://:password@redis.example.org:6379/0"],
    )

    s3_endpoint: str | None = Field(
        default=None,
        validation_alias="AWS_ENDPOINT_URL",
        description="The address of the S3 service. A store in a bucket needs it.",
        examples=["https://s3.example.org"],
    )
    s3_access_key: str | None = Field(
        default=None,
        validation_alias="AWS_ACCESS_KEY_ID",
        description="The id of the S3 access key. A store in a bucket needs it.",
        examples=["viewcone"],
    )
    s3_secret_key: SecretStr | None = Field(
        default=None,
        validation_alias="AWS_SECRET_ACCESS_KEY",
        description="The secret of the S3 access key. A store in a bucket needs it.",
        examples=["your-secret-key"],
    )
    s3_session_token: SecretStr | None = Field(
        default=None,
        validation_alias="AWS_SESSION_TOKEN",
        description="The token of a temporary S3 key. Restart Viewcone with a new key before it "
        "expires.",
        examples=["your-session-token"],
    )
    s3_region: str | None = Field(
        default=None,
        pattern=r"^[A-Za-z0-9]([\w-]{0,61}[A-Za-z0-9])?$",
        validation_alias=AliasChoices("AWS_REGION", "AWS_DEFAULT_REGION"),
        description="The bucket's region. Without it, the bucket is asked for its region.",
        examples=["eu-north-1"],
    )

    strictness: float = Field(
        default=1.0,
        ge=0,
        le=100,
        description="A factor, from 0 to 100, on the odds that a landmark needs to be named. A "
        "higher one names fewer strangers, and misses more landmarks. Set it where "
        "queries are sent from: for the server or the command, not for the workers.",
        examples=["3"],
    )

    processes: PositiveInt = Field(
        default_factory=_usable_cores,
        description="How many local processes run jobs, or how many each worker runs. Without it, "
        "there is one for each core. A cluster's `.env` sets it to 2.",
        examples=["4"],
    )
    stall_seconds: PositiveFloat = Field(
        default=30,
        description="How long a job may show no sign of life before its work is sent again.",
        examples=["60"],
    )
    job_days: PositiveFloat = Field(
        default=7,
        description="How long an ended job is kept, with its results and any query photos for a "
        "retry, and how long a removal can be undone.",
        examples=["30"],
    )
    keep_answers: PositiveInt = Field(
        default=10_000,
        description="How many answers to polled queries are kept for `VIEWCONE_JOB_DAYS`. Each "
        "takes about 8 kB. A server drops the oldest every minute.",
        examples=["50000"],
    )
    reclaim_hours: float = Field(
        default=1,
        ge=0,
        allow_inf_nan=False,
        description="How many hours pass between reclaims of space. With 0, space is reclaimed "
        "only by `viewcone store reclaim`.",
        examples=["24"],
    )
    keep_models: int = Field(
        default=2,
        ge=0,
        description="How many models a reclaim keeps for rollback, beside the published one.",
        examples=["5"],
    )

    cache: Path = Field(
        default_factory=lambda: Path(user_cache_dir("viewcone")) / "parts",
        description="The folder in which this machine caches the large model parts of a bucket. "
        "Without it, the cache is `viewcone/parts` in the user's cache folder.",
        examples=["/var/cache/viewcone"],
    )
    cache_gb: PositiveFloat = Field(
        default=20,
        description="The size of that cache. Only the parts that are in use may exceed it.",
        examples=["50"],
    )

    api_key: SecretStr | None = Field(
        default=None,
        description="The administrator's key for `viewcone serve`. Without it, the first start "
        "makes a key.",
        examples=["a-long-random-secret"],
    )
    queue_limit: PositiveInt = Field(
        default=64,
        description="How many photos a server lets wait for an answer before it refuses more.",
        examples=["128"],
    )
    keep_queries: Path | None = Field(
        default=None,
        description="A folder in which a server keeps each query's photo, position and answer. "
        "In a container, user 10001 must be able to write to it. Without it, none is kept.",
        examples=["/srv/viewcone/queries"],
    )
    origins: Annotated[tuple[str, ...], BeforeValidator(_origins)] = Field(
        default=(),
        description="The other sites whose pages may call the API, with commas between them. "
        "Without it, none may.",
        examples=["https://guide.example.org,http://localhost:3000"],
    )
    proxies: str = Field(
        default="127.0.0.0/8,10.0.0.0/8,172.16.0.0/12,192.168.0.0/16,::1,fc00::/7",
        description="The addresses or networks whose `X-Forwarded-For` header is believed, with "
        "commas between them. The default is loopback and the private networks.",
        examples=["203.0.113.7,198.51.100.0/24"],
    )
    translations: Path | None = Field(
        default=None,
        description="A folder of files such as `sv.json`, which add languages and phrases to the "
        "visitor's page.",
        examples=["/srv/viewcone/translations"],
    )
    feedback_per_minute: PositiveInt = Field(
        default=120,
        description="How many times a minute one key may send feedback to one server.",
        examples=["600"],
    )
    inbox_days: float = Field(
        default=30,
        gt=0,
        le=3650,
        description="How long a visitor's photo waits for review before it is deleted.",
        examples=["14"],
    )
    inbox_mb: PositiveFloat = Field(
        default=1000,
        description="How much room the visitors' photos that wait for review may take.",
        examples=["5000"],
    )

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
