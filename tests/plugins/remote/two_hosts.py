"""A laptop and a Pi, stood in for by two network namespaces.

The Pi runs a real sshd. Its user is not root, its Python has no benchctl, it has no route out,
its login is chatty, and its monotonic clock is 1000 s ahead of the laptop's.
"""

import os
import shlex
import shutil
import subprocess

from tests.plugins.remote.namespaces import Namespace, eventually
from tests.support import need_program

PI_BY_CABLE, PI_BY_SLOW_LINK = "10.77.1.2", "10.77.2.2"
CLOCK_OFFSET = 1000
HOME = "/run/pi"


class TwoHosts:
    def __init__(self, folder):
        need_program("ssh", "ssh-keygen", "sshd", "/usr/bin/python3")
        self.folder = folder
        self.laptop, self.pi = Namespace("laptop"), Namespace("pi")
        self.laptop.sh(f"ip link add cable type veth peer name cable netns {self.pi.pid}")
        self._configure("cable", PI_BY_CABLE)
        self._start_sshd()
        self._configure_client()

    def environment(self, *options):
        """For a controller on the laptop."""
        ssh = ["ssh", "-F", str(self.folder / "ssh_config"), *options]
        cache = str(self.folder / "cache")
        return {**os.environ, "BENCHCTL_SSH_COMMAND": shlex.join(ssh), "XDG_CACHE_HOME": cache}

    def online_environment(self, *options):
        """For a controller outside the namespaces: it reaches a package index, and the Pi."""
        environment = self.environment(*options)
        ssh = environment["BENCHCTL_SSH_COMMAND"]
        return {**environment, "BENCHCTL_SSH_COMMAND": f"{shlex.join(self.laptop.prefix)} {ssh}"}

    def add_slow_link(self, milliseconds):
        """A second link, which delays each direction."""
        need_program("vde_switch", "wirefilter")
        hub, log = self.folder / "hub", self.folder / "vde.log"
        self.laptop.sh("ip tuntap add slow mode tap; ip tuntap add far mode tap")
        self.laptop.serve("vde_switch", "--hub", "--tap", "slow", "--sock", hub, log=log)
        eventually((hub / "ctl").exists)
        self.laptop.serve("wirefilter", "-v", f"{hub}:tap://far", "-d", milliseconds, log=log)
        eventually(
            lambda: "NO-CARRIER" not in self.laptop.sh("ip link set far up; ip link show far")
        )
        self.laptop.sh(f"ip link set far netns {self.pi.pid} name slow")
        self._configure("slow", PI_BY_SLOW_LINK)

    def cut_cable(self):
        """Packets vanish, and neither end is told."""
        self.laptop.sh(f"ip neigh replace {PI_BY_CABLE} lladdr 02:00:00:00:00:01 dev cable")
        self.pi.sh(f"ip neigh replace {PI_BY_CABLE[:-1]}1 lladdr 02:00:00:00:00:01 dev cable")

    def mend_cable(self):
        for host in (self.laptop, self.pi):
            host.sh("ip neigh flush dev cable nud all")

    def leftovers(self):
        """Processes on either side that are not part of the rig."""
        rig = ("cat", "sshd", "unshare", "vde_switch", "wirefilter")
        running = {**self.laptop.processes(), **self.pi.processes()}
        return [line for line in running.values() if not line.startswith(rig)]

    def close(self):
        self.pi.close()
        self.laptop.close()

    def _configure(self, interface, address):
        for host, own in ((self.laptop, address[:-1] + "1"), (self.pi, address)):
            host.sh(f"ip addr add {own}/24 dev {interface}; ip link set {interface} up")
        for host in (self.laptop, self.pi):
            eventually(lambda h=host: "state DOWN" not in h.sh(f"ip link show {interface}"))

    def _start_sshd(self):
        folder = self.folder
        for key in ("host_key", "user_key", "other_key"):
            keygen = ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key]
            subprocess.run(keygen, check=True)
        (folder / "banner").write_text("Authorised use only.\n")
        (folder / "sshd_config").write_text(
            f"HostKey {folder}/host_key\nBanner {folder}/banner\nPidFile none\n"
            "PasswordAuthentication no\nKbdInteractiveAuthentication no\nUsePAM no\n"
        )
        self.pi.sh(f"""
            mount -t tmpfs -o mode=755 tmpfs /run
            mkdir -p /run/sshd {HOME}/.ssh
            (cat /etc/passwd; echo 'pi:*:60123:60123::{HOME}:/bin/bash') > /run/passwd
            mount --bind /run/passwd /etc/passwd
            cp {folder}/user_key.pub {HOME}/.ssh/authorized_keys
            echo 'echo Welcome; printf "no newline"; . ~/.more' > {HOME}/.bashrc
            touch {HOME}/.more
            chown -R 60123:60123 {HOME}
        """)
        log = folder / "sshd.log"
        clock = ["unshare", "--time", f"--monotonic={CLOCK_OFFSET}", "--fork", "--kill-child"]
        self.pi.serve(*clock, shutil.which("sshd"), "-De", "-f", folder / "sshd_config", log=log)
        eventually(lambda: "Server listening on 0.0.0.0" in log.read_text())

    def _configure_client(self):
        folder = self.folder
        (folder / "known_hosts").write_text(
            f"{PI_BY_CABLE} {(folder / 'host_key.pub').read_text()}"
        )
        (folder / "ssh_config").write_text(
            f"Host pi gate\nHostName {PI_BY_CABLE}\nUser pi\nIdentityFile {folder}/user_key\n"
            f"IdentityAgent none\nUserKnownHostsFile {folder}/known_hosts\n"
            # What people set for their own logins must not get in the way.
            "Host pi\nRequestTTY force\nRemoteCommand tmux attach\n"
        )
