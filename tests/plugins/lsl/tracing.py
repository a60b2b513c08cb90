"""Shows where a run sends its packets."""

import re
import subprocess

from tests.support import need_program, unavailable

# With a default route, as multicast would otherwise fail before it could be seen.
NETWORK = (
    "ip link set lo up && ip link add v0 type veth peer name v1 && ip link set v0 up && "
    'ip link set v1 up && ip addr add 10.0.0.1/24 dev v0 && ip route add default dev v0 && "$@"'
)


def traced(trace):
    """The prefix that runs a command in a network of its own, and writes its calls to a file."""
    need_program("unshare", "ip", "strace")
    if subprocess.run(["unshare", "-rn", "true"], capture_output=True).returncode:
        unavailable("needs network namespaces")
    strace = ["strace", "-f", "-o", trace, "-e", "trace=connect,sendto,sendmsg,setsockopt"]
    return ["unshare", "-rn", "sh", "-c", NETWORK, "sh", *strace]


def addresses_in(trace):
    return set(re.findall(r'inet_(?:addr\(|pton\(AF_INET6, )"([^"]+)"', trace.read_text()))
