"""What a measuring module may import: the standard library only, on Python 3.9 and later.

Every import here is paid for by each fresh process, so `typing` and its like stay out.
"""

from benchctl_worker.modules import child_source
from benchctl_worker.pacing import Pacer
from benchctl_worker.references import instantiate, resolve
from benchctl_worker.suites import Found, Suite, SuiteBenchmark, share_code
from benchctl_worker.templates import fill, fill_data, split_words
from benchctl_worker.timing.loops import run_awaitable
from benchctl_worker.timing.operation import Operation
from benchctl_worker.trial import Failure, Skipped, Trial
from benchctl_worker.turns import Turn
from benchctl_worker.usage import Usage

__all__ = [
    "Failure",
    "Found",
    "Operation",
    "Pacer",
    "Skipped",
    "Suite",
    "SuiteBenchmark",
    "Trial",
    "Turn",
    "Usage",
    "child_source",
    "fill",
    "fill_data",
    "instantiate",
    "resolve",
    "run_awaitable",
    "share_code",
    "split_words",
]
