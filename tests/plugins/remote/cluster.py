"""A real Slurm cluster of two nodes, inside one network namespace."""

import os
import subprocess

from tests.plugins.remote.namespaces import Namespace, eventually
from tests.support import need_program

NODES = ("node1", "node2")


class Cluster:
    def __init__(self, folder):
        need_program("munged", "slurmctld", "slurmd", "srun", "squeue", "sinfo")
        self.folder = folder
        self.namespace = Namespace("localhost")
        self.prefix = self.namespace.prefix
        # Without an address besides loopback, Slurm cannot resolve even localhost.
        self.namespace.sh(
            "ip link add v0 type veth peer name v1; ip addr add 10.77.3.1/24 dev v0;"
            "ip link set v0 up; ip link set v1 up"
        )
        self._configure()
        log, munge = folder / "daemons.log", folder / "munge"
        self.namespace.serve(
            *("munged", "--foreground", "--force", f"--key-file={munge}.key"),
            *(f"--socket={munge}", f"--pid-file={munge}.pid", f"--seed-file={munge}.seed"),
            log=log,
        )
        eventually(munge.exists)
        self.namespace.serve("slurmctld", "-D", log=log, env=self.environment())
        for node in NODES:
            # Each node has a host name of its own, as in a real cluster.
            script = f"hostname {node}; exec slurmd -D -N {node}"
            self.namespace.serve(
                "unshare", "--uts", "sh", "-c", script, log=log, env=self.environment()
            )
        eventually(self.idle)

    def environment(self):
        return {
            **os.environ,
            "SLURM_CONF": str(self.folder / "slurm.conf"),
            "BENCHCTL_CACHE": str(self.folder / "cache"),
            "BENCHCTL_REMOTE_PYTHON": "/usr/bin/python3",
        }

    def ask(self, *argv):
        command = [*self.prefix, *argv]
        return subprocess.run(
            command, env=self.environment(), capture_output=True, text=True
        ).stdout

    def idle(self):
        return self.ask("sinfo", "--noheader", "--Node", "--format=%T").split() == ["idle"] * 2

    def jobs(self):
        return sorted(self.ask("squeue", "--noheader", "--format=%T").split())

    def close(self):
        self.namespace.close()

    def _configure(self):
        folder = self.folder
        (folder / "state").mkdir()
        (folder / "munge.key").write_bytes(os.urandom(128))
        (folder / "munge.key").chmod(0o600)
        nodes = "".join(
            f"NodeName={node} NodeHostname={node} NodeAddr=127.0.0.1 Port={port} CPUs=2\n"
            for port, node in enumerate(NODES, 7001)
        )
        (folder / "slurm.conf").write_text(f"""\
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
AuthInfo=socket={folder}/munge
SlurmUser=root
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SlurmdParameters=config_overrides
StateSaveLocation={folder}/state
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdSpoolDir={folder}/spool-%n
SlurmdPidFile={folder}/slurmd-%n.pid
{nodes}PartitionName=bench Nodes=ALL Default=YES State=UP
""")
