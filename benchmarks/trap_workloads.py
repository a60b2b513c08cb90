"""Changes whose cost a few milliseconds of hot calls do not show. traps.py measures them."""

import gc
import threading
from itertools import count


def add_up(items):
    result = 0
    for item in range(items):
        result += item
    return result


def steady():
    return add_up(120)


def longer():
    return add_up(1200)


def buffered(capacity):
    """Half the work of `steady` in most calls, and all that was put off once the buffer is full."""
    numbers = count(1)

    def write():
        if next(numbers) % capacity == 0:
            add_up(capacity * 300)
        return add_up(60)

    return write


flush_500, flush_5000 = buffered(500), buffered(5000)
HANDLERS = []


def dispatch():
    return None in HANDLERS or steady()


def register_and_dispatch():
    if not HANDLERS:
        HANDLERS.extend(range(1500))
    return dispatch()


def poll():
    while True:
        longer()


POLLER = threading.Thread(target=poll, daemon=True)


def start_polling():
    if POLLER.ident is None:
        POLLER.start()
    return steady()


def rows():
    return len([[number] for number in range(100_000)])


def rows_uncollected():
    was_on = gc.isenabled()
    gc.disable()
    result = rows()
    if was_on:
        gc.enable()
    return result


HISTORY = []


def remember():
    HISTORY.append(False)
    return True in HISTORY or add_up(600)
