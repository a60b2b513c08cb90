"""benchctl's cache on the controller's own machine."""

from pathlib import Path

import platformdirs

from benchctl.errors import MeasureError


def cache_folder() -> Path:
    """A private folder that is kept between runs."""
    cache = platformdirs.user_cache_path("benchctl", appauthor=False)
    try:
        cache.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError:
        from benchctl_worker.agent.boot import private_cache

        try:
            return Path(private_cache())
        except OSError as error:
            raise MeasureError(
                f"Cannot make a cache folder: {error}",
                "Set BENCHCTL_CACHE to a folder that only you can write.",
            ) from None
    return cache
