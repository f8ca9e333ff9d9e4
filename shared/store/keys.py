"""Where everything lies in a store. Keys hold hashes and ids, never a user's text."""

import re
import secrets

from viewcone.shared.errors import BadInputError

MARKER = "viewcone-store"
CATALOGUE = "records/catalogue"
REGISTRY = "records/models"
KEYRING = "records/keys"
CATALOGUE_LOCK = "locks/catalogue"
LAST_RECLAIM = "upkeep/reclaimed"
RESERVE = "upkeep/reserve"
EVERY_RECORD = (KEYRING, REGISTRY, CATALOGUE)

RECORDS = "records/"  # the few things that change
PAGES = "pages/"  # of the catalogue
REPLICAS = "spares/"  # a second copy of each record, page, manifest and snapshot
ORIGINALS = "originals/"
DAMAGED = "damaged/"  # originals that no longer match their hash
PER_PHOTO = "derived/"  # features and the like, by kind and photo
PARTS = "parts/"  # what training builds, by stage and a hash of its inputs
# These parts hold a histogram of each sampled photo, but no rows. No model needs them to answer.
SAMPLES = f"{PARTS}topics/"
SEGMENTS = f"{PARTS}segments/"
# These parts hold nothing of any one photo, so an erasure skips them. It looks in all others.
AGGREGATES = tuple(f"{PARTS}{stage}/" for stage in ("features", "phrases", "classifiers"))
WEIGHTS = "weights/"  # of networks, by digest
MANIFESTS = "models/"
SNAPSHOTS = "snapshots/"  # lists of photos that jobs and models refer to, by hash
JOBS = "jobs/records/"
OPEN_JOBS = "jobs/open/"
DONE_JOBS = "jobs/done/"  # for each, an empty object whose name sums it up
JOB_WORK = "jobs/work/"
UPLOADS = "jobs/uploads/"  # a mark for each job that is storing what it will refer to
INCOMING = "incoming/"  # writes in progress
LEASES = "leases/"  # one for each reclaim that is deleting
PROMISES = "upkeep/promises/"  # settings by which reclaim keeps more
INBOX = "inbox/"  # visitors' photos that wait for review. No export has them
FEEDBACK = "feedback/"  # a mark for each answer that has had some
SENDERS = "senders/"  # which answer each visitor's photo came with, by hashes alone
COUNTS = "counts/"  # of the field report, by week and run of a server
SIGNING = "secrets/answers"  # signs answers' ids

# What makes up a store's content.
LASTING = (
    ORIGINALS,
    PER_PHOTO,
    PARTS,
    WEIGHTS,
    MANIFESTS,
    SNAPSHOTS,
    PAGES,
    REPLICAS,
    RECORDS,
    COUNTS,
    SENDERS,
)
CHECKED = (*LASTING, JOBS, OPEN_JOBS, JOB_WORK, INBOX, FEEDBACK)

_HASH, _TOKEN, _JOB = "[0-9a-f]{32}", "[0-9a-f]{16}", r"\d{6}-\d{6}-[0-9a-f]{12}"
# Every key that Viewcone writes. A store may share its folder with files that are not its own.
_OWN_KEYS = (
    MARKER,
    f"({REPLICAS})?({'|'.join(EVERY_RECORD)}|{MANIFESTS}[0-9a-f]{{12}})",
    rf"({REPLICAS})?({PAGES}\d+-[0-9a-f]{{8}}-\d+|{SNAPSHOTS}{_HASH})",
    rf"{DONE_JOBS}{_JOB}/\w+\.[0-9a-f]+",
    f"({ORIGINALS}|{DAMAGED}|{WEIGHTS}){_HASH}",
    rf"({PER_PHOTO}|{PARTS})[\w.-]+/{_HASH}",
    f"({JOBS}|{OPEN_JOBS}|{UPLOADS}){_JOB}",
    f"{JOB_WORK}{_JOB}/.+",
    f"{INCOMING}{_TOKEN}",
    rf"{LEASES}{_TOKEN}/\w+",
    SIGNING,
    LAST_RECLAIM,
    RESERVE,
    rf"{PROMISES}\w+",
    rf"{INBOX}{_HASH}/\d+\.\d+\.\w+\.\w*\.\d+\.[01]\.\w*(\.1(\.\w+)?)?",
    rf"{SENDERS}{_HASH}/{_HASH}\.{_HASH}",
    f"{FEEDBACK}{_JOB}",
    rf"{COUNTS}\d{{4}}-\d\d-\d\d-{_TOKEN}",
)
_OWN_KEY = re.compile("|".join(_OWN_KEYS), re.ASCII)
_SAFE_KEY = re.compile(r"(\w[\w.-]*(/|$))*", re.ASCII)


def is_own(key: str) -> bool:
    return bool(_OWN_KEY.fullmatch(key))


def is_safe(key: str) -> bool:
    return bool(_SAFE_KEY.fullmatch(key))


def checked(key: str) -> str:
    if not is_safe(key):
        raise BadInputError(f"{key!r} cannot name anything in a store")
    return key


def original(photo: str) -> str:
    return ORIGINALS + photo


def per_photo(name: str, photo: str) -> str:
    return f"{PER_PHOTO}{name}/{photo}"


def inbox(photo: str) -> str:
    return f"{INBOX}{photo}/"


def weights(digest: str) -> str:
    return WEIGHTS + digest[:32]


def replica(record_key: str) -> str:
    return REPLICAS + record_key


def job_work(job: str, name: str = "") -> str:
    return f"{JOB_WORK}{job}/{name}"


def token() -> str:
    return secrets.token_hex(8)


def last_name(key: str) -> str:
    return key.rpartition("/")[2]
