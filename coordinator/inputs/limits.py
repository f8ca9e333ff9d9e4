"""The largest table or map file accepted, and what reading one of a given size may take."""

from viewcone.shared.errors import BadInputError

MIB = 2**20
MAX_TABLE_BYTES = 64 * MIB  # half a million photos at 130 bytes a row
MAX_CELLS = 20_000_000
MAX_XML_DEPTH = 50


def check_table_size(size_bytes: int) -> None:
    if size_bytes > MAX_TABLE_BYTES:
        raise BadInputError(f"the table is over the limit of {MAX_TABLE_BYTES // MIB} MiB")


def most_unpacked_bytes(size_bytes: int) -> int:
    """Packing can shrink a file a thousandfold, and a repeated cell further still."""
    return min(4 * MIB + 200 * size_bytes, 4 * MAX_TABLE_BYTES)


def most_xml_elements(size_bytes: int) -> int:
    """Only a zipped file can have more elements than it has bytes."""
    return 100_000 + size_bytes


def most_memory_bytes(size_bytes: int) -> int:
    """The base holds `MAX_CELLS` empty cells, at 32 bytes each."""
    return 700 * MIB + min(100 * size_bytes, 3396 * MIB)


def most_seconds(size_bytes: int) -> int:
    """Processor time. The limit is far more than a slow processor needs."""
    return 30 + 30 * size_bytes // MIB
