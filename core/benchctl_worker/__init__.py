"""What a measuring module may import: the standard library only, on Python 3.9 and later.

Every import here is paid for by each fresh process, so `typing` and its like stay out.
"""

from benchctl_worker.loops import run_awaitable
from benchctl_worker.modules import child_source
from benchctl_worker.operation import Operation
from benchctl_worker.pacing import Pacer
from benchctl_worker.placeholders import fill, fill_data
from benchctl_worker.trial import Failure, Trial
from benchctl_worker.usage import Usage
from benchctl_worker.words import split_words

__all__ = [
    "Failure",
    "Operation",
    "Pacer",
    "Trial",
    "Usage",
    "child_source",
    "fill",
    "fill_data",
    "run_awaitable",
    "split_words",
]
