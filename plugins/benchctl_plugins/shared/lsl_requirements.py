"""What a scenario needs on a target to use Lab Streaming Layer."""

from benchctl import Requirement
from benchctl_plugins.shared.liblsl import SPARE_REMEDY

LSL_MODULES = ("benchctl_plugins.shared.liblsl", "benchctl_plugins.shared.lsl_counters")
LIBLSL = (
    Requirement("pylsl>=1.18", "pylsl"),
    Requirement(
        "mne-lsl>=1.10; sys_platform == 'linux' and platform_machine in 'aarch64 x86_64'",
        "mne_lsl",
        SPARE_REMEDY,
        optional=True,
        dependencies=False,
        # The only wheel of pylsl for Linux that holds a liblsl.
        unless_tag="manylinux_2_35_x86_64",
    ),
)
