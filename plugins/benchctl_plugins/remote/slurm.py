"""slurm://, where each connection is a job with a node to itself."""

import os
import re
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from benchctl import BenchctlError, Diagnosis, MeasureError, Target, UsageError
from benchctl_plugins.remote import words

NO_SRUN = "Run benchctl on a login node of the cluster to use slurm:// targets."


class Slurm(Target):
    scheme = "slurm"
    usage = "slurm://[partition]"
    description = "An exclusive node of a Slurm cluster; with --jobs N, up to N of them."
    parallel = True
    connect_timeout = None

    def __init__(self, url: str) -> None:
        super().__init__(url)
        parts = re.fullmatch(r"slurm://(\w[\w.,-]*)?/?", url, re.ASCII)
        if not parts:
            raise UsageError(
                f"{url!r} is not a Slurm target.",
                f"Write {self.usage}. salloc takes other options from variables such as "
                "SALLOC_ACCOUNT, SALLOC_TIMELIMIT and SALLOC_CONSTRAINT.",
            )
        self._partition = [f"--partition={parts[1]}"] if parts[1] else []

    def command(self, argv: list[str]) -> list[str]:
        if shutil.which("srun") is None:
            raise MeasureError(f"Cannot reach {self.url}: 'srun' was not found.", NO_SRUN)
        job = ["--job-name=benchctl", "--nodes=1"]
        # `srun --exclusive` alone would reserve the node, yet confine the step to one CPU of it.
        srun = ["srun", *job, "--ntasks=1", "--whole", "--cpu-bind=none", "--unbuffered"]
        if "SLURM_JOB_ID" not in os.environ:
            srun = ["salloc", *job, "--exclusive", *self._partition, *srun]
        tether = str(Path(__file__).with_name("tether.py"))
        return [sys.executable, "-I", "-S", tether, *srun, *argv]

    def explain(self, exit_code: int | None, stderr: str) -> BenchctlError | None:
        errors = re.findall(r"^(?:salloc|srun): (?:error|fatal): (.*)", stderr, re.MULTILINE)
        if not errors or "Exited with exit code" in errors[-1]:
            return None
        return MeasureError(
            f"Slurm gave {self.url} no node: {words.last_line(errors[-1])}",
            "`sinfo` lists the partitions and their state. If the cluster wants an account or a "
            "time limit, set SALLOC_ACCOUNT or SALLOC_TIMELIMIT.",
        )

    @classmethod
    def diagnose(cls) -> Iterable[Diagnosis]:
        found = shutil.which("srun")
        yield Diagnosis("srun", bool(found), found or "not found", "" if found else NO_SRUN)
