"""Reads a channel of an LSL stream that counts its samples."""

from __future__ import annotations

from typing import Any

from benchctl_worker import Failure

#: By LSL's channel format, where a counter wraps.
_WRAPS = {4: 2**32, 5: 2**16, 6: 2**8}
_FLOAT32 = 1


def counter_step(before: Any, now: Any, channel: int, channel_format: int, most: float) -> int:
    """How many samples on the counter has moved, which can be `most` at most."""
    step = 0 if isinstance(now, str) else now - before
    if channel_format in _WRAPS:
        half = _WRAPS[channel_format] // 2
        step = (step + half) % (2 * half) - half
    if not 1 <= step <= most or step % 1 or (channel_format == _FLOAT32 and now > 2**24):
        raise Failure(
            f"Channel {channel} went from {before!r} to {now!r}, so it does not count samples.",
            "Correct `counter_channel` (the first is 0), or leave it out. "
            "A float32 channel counts only to 16,777,216.",
        )
    return int(step)
