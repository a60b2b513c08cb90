"""Runs a command, and terminates it if it outlasts the writer of its stdin.

A job that waits in Slurm's queue reads no input, so it would not notice a killed controller.
"""

import select
import signal
import subprocess
import sys
import threading
import time


def main(argv: list[str]) -> int:
    # The controller signals the whole process group, and waits for this process.
    signal.signal(signal.SIGTERM, lambda *_: None)
    command = subprocess.Popen(argv)
    threading.Thread(target=_terminate_on_hangup, args=(command,), daemon=True).start()
    return command.wait()


def _terminate_on_hangup(command: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":  # which has no Slurm
        return
    stdin = select.poll()
    stdin.register(0, select.POLLHUP)
    stdin.poll()
    # An agent that has started leaves by itself.
    time.sleep(2)
    command.terminate()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
