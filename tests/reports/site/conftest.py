import os
import shutil

import pytest

from benchctl import BenchctlError
from benchctl_reports.site import offline
from tests.support import need_program, unavailable


@pytest.fixture(scope="session", autouse=True)
def git():
    need_program("git")


@pytest.fixture(scope="session")
def scripts():
    try:
        return offline.fetch()
    except BenchctlError as error:
        unavailable(f"needs asv's scripts from npm: {error.message}")


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium that can resolve no name, as on a machine without a network."""
    from selenium import webdriver

    need_program("chromium", "chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in (
        "--headless",
        "--window-size=1400,900",
        "--disable-gpu",
        "--disable-quic",
        "--disable-dev-shm-usage",
        "--no-first-run",
        "--no-proxy-server",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ):
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    service = webdriver.ChromeService(shutil.which("chromedriver"))
    with webdriver.Chrome(options, service) as driver:
        driver.implicitly_wait(30)
        yield driver
