"""How much one import may hold."""

from benchctl.errors import UsageError

MAX_BYTES = 50_000_000
#: Every trial becomes a file in the store.
MAX_TRIALS = 50_000


def too_large() -> UsageError:
    return UsageError("a file to import may hold at most 50 MB, uncompressed", "Split it.")
