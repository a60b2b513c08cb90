"""What Espressif's chips print when they crash or restart, and what to do about each cause."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple


class Crash(NamedTuple):
    message: str
    remedy: str
    #: What the firmware prints as it dies.
    last_words: str
    #: What the ROM says of it at the next boot. Flashing can leave the same words.
    reset_reason: str = ""


#: The more telling come first: a stack overflow, for one, ends in a panic.
_CRASHES = (
    Crash(
        "The device's supply voltage dropped (a brownout).",
        "Use a shorter cable, a powered hub or a stronger supply.",
        r"Brownout detector was triggered",
        r"rst:0x\w+ \(\w*BROWN_?OUT",
    ),
    Crash(
        "The device's stack overflowed.",
        "Make large arrays static, or give the task a larger stack.",
        r"A stack overflow in task|Stack (overflow|smashing) detected|Stack protection fault"
        r"|Stack canary watchpoint triggered|Stack smashing protect failure",
    ),
    Crash(
        "The device's watchdog fired.",
        "Let the firmware yield more often, or give each call less work.",
        r"Task watchdog got triggered|Soft WDT reset|Interrupt wdt timeout",
        r"^wdt reset|rst cause:4|rst:0x\w+ \(\w*WDT",
    ),
    Crash(
        "The device ran out of memory.",
        "Use smaller buffers, or free what each call allocates.",
        r"Unhandled C\+\+ exception: OOM",
    ),
    Crash(
        "The device's heap is corrupt.",
        "Look for a write past the end of a buffer, or to memory that was freed.",
        r"CORRUPT HEAP:",
    ),
    Crash(
        "The device's firmware panicked.",
        "Read the reason in its log, and look up any address in the ELF file with addr2line.",
        r"Guru Meditation Error|Exception \(\d+\):|Fatal exception \d+\(|abort\(\) was called"
        r"|assert failed:|Abort called|User exception \(panic|Unhandled C\+\+ exception"
        r"|^Panic \S+:\d+",
    ),
    Crash(
        "The device's firmware restarted it.",
        "Keep it from restarting and from deep sleep for as long as a trial lasts.",
        "",
        r"rst:0x\w+ \(\w*(SW_|SLEEP)",
    ),
)
_LAST_WORDS = re.compile("|".join(crash.last_words for crash in _CRASHES if crash.last_words))


def is_fatal(line: str) -> bool:
    return _LAST_WORDS.search(line) is not None


def cause_of(lines: Sequence[str]) -> Crash | None:
    """What best explains the lines around a crash or a reboot."""
    signs = [(crash.last_words, crash) for crash in _CRASHES]
    signs += [(crash.reset_reason, crash) for crash in _CRASHES]
    log = "\n".join(lines)
    return next((crash for sign, crash in signs if sign and re.search(sign, log, re.M)), None)
