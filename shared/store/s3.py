"""A store in a MinIO or other S3 bucket."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http import HTTPStatus

import urllib3
from minio import Minio
from minio.error import MinioException, S3Error, ServerError
from minio.helpers import MAX_PART_SIZE

from viewcone.shared.errors import BadInputError, UnavailableError
from viewcone.shared.settings import Settings
from viewcone.shared.store import keys
from viewcone.shared.store.backend import LEASE_S, Entry, StoreFullError, Versioned
from viewcone.shared.store.connections import Connections

# The client's own timeouts are five minutes, which to a user is a hang.
SILENCE_S = 15
FIRST_CONTACT_SILENCE_S = 3
# Amazon answers 409 to the loser of a race, and 404 to If-Match on a deleted key.
CONDITION_FAILED = {HTTPStatus.PRECONDITION_FAILED, HTTPStatus.CONFLICT, HTTPStatus.NOT_FOUND}
FULL = ("XMinioStorageFull", "XMinioAdminBucketQuotaExceeded", "QuotaExceeded")
# As long as S3 lets a client's clock be off.
SIGNATURE_LIFE = timedelta(minutes=15)


class S3Backend:
    """Not safe across a fork: each process makes its own."""

    def __init__(self, location: str, settings: Settings) -> None:
        self._bucket, _, prefix = location.removeprefix("s3://").partition("/")
        if not re.fullmatch(r"[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]", self._bucket):
            raise BadInputError(
                f"{location}: a bucket's name is 3 to 63 lower-case letters, digits and hyphens"
            )
        self._prefix = f"{prefix.strip('/')}/".lstrip("/")
        self.location, self._settings = location, settings
        self._http = Connections(SILENCE_S)
        self._client = _client(settings, self._http)

    def names(self, prefix: str) -> Iterator[str]:
        impatient = _client(self._settings, Connections(FIRST_CONTACT_SILENCE_S))
        with self._reaching("NoSuchBucket"):
            for found in impatient.list_objects(self._bucket, self._name(prefix)):
                # A console's empty folder is an object that has the prefix for its name.
                if name := (found.object_name or "").removeprefix(self._name(prefix)):
                    yield name.removesuffix("/")

    def prepare(self) -> None:
        with self._reaching("BucketAlreadyOwnedByYou"):
            if not self._client.bucket_exists(self._bucket):
                self._client.make_bucket(self._bucket)

    def get(self, key: str) -> Versioned | None:
        with self._reaching("NoSuchKey"):
            response = self._client.get_object(self._bucket, self._name(key))
            return Versioned(response.data, response.headers["ETag"].strip('"'))
        return None

    def get_range(self, key: str, start: int, size: int) -> bytes:
        with self._reaching("NoSuchKey", "InvalidRange"):
            # To the client, a size of 0 means all the rest.
            response = self._client.get_object(self._bucket, self._name(key), start, size or 1)
            return response.data[:size]
        return b""

    def version(self, key: str) -> str | None:
        with self._reaching("NoSuchKey"):
            return self._client.stat_object(self._bucket, self._name(key)).etag
        return None

    def put(self, key: str, data: bytes) -> None:
        with self._reaching():
            # In one part: those of a broken upload would stay in the bucket, unlisted.
            self._client.put_object(
                self._bucket, self._name(key), io.BytesIO(data), len(data), part_size=MAX_PART_SIZE
            )

    def put_if(self, key: str, data: bytes, version: str | None) -> bool:
        # put_object would store these headers as metadata and overwrite regardless.
        condition = {"If-Match": f'"{version}"'} if version else {"If-None-Match": "*"}
        with self._reaching():
            url = self._client.presigned_put_object(self._bucket, self._name(key), SIGNATURE_LIFE)
            response = self._http.request("PUT", url, body=data, headers=condition)
        if response.status in CONDITION_FAILED:
            # A request that was sent twice fails on its own first write.
            stored = self.get(key)
            return stored is not None and stored.data == data
        for code in FULL:
            if f"<Code>{code}<".encode() in response.data:
                raise StoreFullError.at(self.location, code)
        if response.status != HTTPStatus.OK:
            raise self._outage(f"it answered {response.status} {response.reason}")
        return True

    def delete(self, key: str) -> None:
        with self._reaching():
            self._client.remove_object(self._bucket, self._name(key))

    def delete_leased(self, key: str, lease: Entry) -> bool:
        # Signed as of the lease, so that the server itself refuses it afterwards.
        taken, life = datetime.fromtimestamp(lease.modified, UTC), timedelta(seconds=LEASE_S)
        with self._reaching():
            url = self._client.get_presigned_url(
                "DELETE", self._bucket, self._name(key), life, request_date=taken
            )
            response = self._http.request("DELETE", url)
        if response.status == HTTPStatus.FORBIDDEN and b"expired" in response.data:
            return False
        if not HTTPStatus.OK <= response.status < HTTPStatus.MULTIPLE_CHOICES:
            raise self._outage(f"it answered {response.status} {response.reason}")
        return True

    def delete_under(self, prefix: str) -> None:
        for entry in list(self.entries(prefix)):
            self.delete(entry.key)

    def entries(self, prefix: str) -> Iterator[Entry]:
        with self._reaching():
            for found in self._client.list_objects(self._bucket, self._name(prefix), True):
                assert found.object_name and found.last_modified
                key = found.object_name.removeprefix(self._prefix)
                yield Entry(key, found.size or 0, found.last_modified.timestamp())

    def _name(self, key: str) -> str:
        return self._prefix + keys.checked(key)

    @contextmanager
    def _reaching(self, *ignored: str) -> Iterator[None]:
        # The client's errors cannot cross between processes, and may quote a signed URL.
        try:
            yield
        except S3Error as error:
            if error.code in FULL:
                raise StoreFullError.at(self.location, error.code) from None
            if error.code not in ignored:
                raise self._outage(f"{error.message} ({error.code})") from None
        except ServerError as error:
            raise self._outage(f"it answered {error.status_code}") from None
        except MinioException:
            raise self._outage("it did not answer as a working S3 server does") from None
        except urllib3.exceptions.HTTPError as error:
            reason = getattr(error, "reason", error)
            is_tls = isinstance(reason, urllib3.exceptions.SSLError)
            raise self._outage(f"TLS failed: {reason}" if is_tls else "no answer") from None

    def _outage(self, cause: str) -> UnavailableError:
        endpoint = urllib3.util.parse_url(self._settings.s3_endpoint or "").netloc
        return UnavailableError(f"cannot use MinIO (S3) at {endpoint}: {cause}")


def _client(settings: Settings, http: urllib3.PoolManager) -> Minio:
    if not (settings.s3_endpoint and settings.s3_access_key and settings.s3_secret_key):
        raise BadInputError(
            "an s3:// store needs AWS_ENDPOINT_URL, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
        )
    token = settings.s3_session_token
    scheme, _, host = settings.s3_endpoint.rstrip("/").partition("://")
    try:
        if scheme not in {"http", "https"}:
            raise ValueError("it must start with http:// or https://")
        return Minio(
            host,
            access_key=settings.s3_access_key,
            secret_key=settings.s3_secret_key.get_secret_value(),
            session_token=token.get_secret_value() if token else None,
            region=settings.s3_region,
            secure=scheme == "https",
            http_client=http,
        )
    except ValueError as error:
        raise BadInputError(f"AWS_ENDPOINT_URL cannot be used: {error}") from None
