"""Job Objects, which hold a process and all its descendants, even once their parents have gone."""

from __future__ import annotations

import ctypes
import subprocess
import sys
from ctypes import c_int64, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any

from benchctl_worker.windows.cmd import command_line

assert sys.platform == "win32"

CREATE_SUSPENDED = 0x4
EXTENDED_LIMITS, KILL_ON_CLOSE = 9, 0x2000

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = c_void_p


class _BasicLimits(ctypes.Structure):
    _fields_ = (
        ("user_times", c_int64 * 2),
        ("flags", c_uint32),
        ("working_sets", c_size_t * 2),
        ("processes", c_uint32),
        ("affinity", c_size_t),
        ("classes", c_uint32 * 2),
    )


class _ExtendedLimits(ctypes.Structure):
    _fields_ = (("basic", _BasicLimits), ("io", c_uint64 * 6), ("memory", c_size_t * 4))


class JobObject:
    """A process and all that it starts. They end with `close`, or with this process."""

    def __init__(self, argv: list[str], **options: Any) -> None:
        self._handle = c_void_p(_checked(_kernel.CreateJobObjectW(None, None)))
        try:
            limits = _ExtendedLimits(_BasicLimits(flags=KILL_ON_CLOSE))
            place, size = ctypes.byref(limits), ctypes.sizeof(limits)
            _checked(_kernel.SetInformationJobObject(self._handle, EXTENDED_LIMITS, place, size))
            self.process = self._start(argv, options)
        except BaseException:
            self.close()
            raise

    def kill(self) -> None:
        _kernel.TerminateJobObject(self._handle, 1)

    def close(self) -> None:
        handle, self._handle = self._handle, c_void_p()
        _kernel.CloseHandle(handle)

    def _start(self, argv: list[str], options: dict[str, Any]) -> subprocess.Popen[bytes]:
        # Suspended, so that it can start nothing before it belongs to the job.
        flags = CREATE_SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP
        process = subprocess.Popen(command_line(argv), creationflags=flags, **options)
        handle = c_void_p(process._handle)  # type: ignore[attr-defined]
        try:
            _checked(_kernel.AssignProcessToJobObject(self._handle, handle))
        except OSError:
            process.kill()
            raise
        ctypes.WinDLL("ntdll").NtResumeProcess(handle)
        return process


def _checked(result: int | None) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result
