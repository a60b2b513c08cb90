"""What the resolver finds for platforms that the tests do not run on."""

import re
import sys
import tomllib

import pytest
from packaging.requirements import Requirement

from tests.authoring.installs import uv
from tests.support import ROOT

PLATFORMS = [
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
    "aarch64-pc-windows-msvc",
]
PAIRS = [(platform, f"3.{minor}") for platform in PLATFORMS for minor in range(11, 15)]
PAIRS.remove(("aarch64-pc-windows-msvc", "3.11"))  # PyYAML has no wheel, as the manual says
FOR_DOMAINS = {"cryptography", "gmpy2", "pynacl"}


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    """The base install as it is locked, with every wheel's name. So no index is asked."""
    path = tmp_path_factory.mktemp("locked") / "pylock.toml"
    uv("export", "--frozen", "--no-dev", "--no-emit-project", "-o", path)
    return path


@pytest.mark.parametrize(("platform", "python"), PAIRS)
def test_the_base_install_is_wheels_alone_and_lacks_nothing(locked, tmp_path, platform, python):
    options = ["--offline", "--dry-run", "--only-binary", ":all:", "--python", sys.executable]
    target = ["--python-platform", platform, "--python-version", python, "--target", tmp_path]
    plan = uv("pip", "install", *options, *target, "-r", locked, stream="stderr")
    assert set(re.findall(r"(\S+)==", plan)) > FOR_DOMAINS


def test_a_32_bit_pi_is_not_made_to_compile_what_one_domain_needs():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    needs = [Requirement(text) for text in project["dependencies"]]
    pi = {"sys_platform": "linux", "platform_machine": "armv7l"}
    taken = {need.name for need in needs if not need.marker or need.marker.evaluate(pi)}
    assert {need.name for need in needs} - taken == FOR_DOMAINS
