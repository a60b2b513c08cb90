"""Replaces the scripts that asv's pages load from CDNs by copies inside the site."""

import hashlib
import os
import re
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import platformdirs

from benchctl import BenchctlError

from . import programs


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    sha256: str
    files: tuple[str, ...]

    @property
    def archive(self) -> str:
        return f"{self.name}-{self.version}.tgz"

    def is_in(self, folder: Path) -> bool:
        path = folder / self.archive
        return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256


FLOT_PARTS = ("", ".time", ".selection", ".categories")
PACKAGES = (
    Package(
        "jquery",
        "3.3.1",
        "2c7c70a1e796c1568ff05d45a8cb2da2a0fc6e37426c65e4eef6ee55e217933e",
        ("dist/jquery.min.js", "LICENSE.txt"),
    ),
    Package(
        "flot",
        "0.8.3",
        "5e4cea78a9efa2d3dbba363ac76c688951e6c638ee916883c36e23516208b1ed",
        (*(f"jquery.flot{part}.js" for part in FLOT_PARTS), "LICENSE.txt"),
    ),
    Package(
        "flot-orderbars",
        "1.0.0",
        "e5523ee7cca778f194b34fc31afb6dda40bf1557e6669fda4730c29f53e87101",
        ("js/jquery.flot.orderBars.js",),
    ),
    Package(
        "stupid-table-plugin",
        "1.1.3",
        "1186089584b7c2f7fec9ad4232e9aa1adbfea273eaa233b713beb8c2c916b4ac",
        ("stupidtable.min.js", "LICENSE"),
    ),
    Package(
        "blueimp-md5",
        "2.19.0",
        "0fff5798c7733b21f3e4c0de69ccba12af266e0f01c3e3a41051c0e49a655512",
        ("js/md5.min.js", "LICENSE.txt"),
    ),
    Package(
        "bootstrap",
        "3.1.1",
        "23b27da4dd80b8fbe8972ac4be87037627e007ad5dd1edb27435844f0a4646a0",
        ("dist/js/bootstrap.min.js", "dist/css/bootstrap.min.css", "LICENSE"),
    ),
)
REMOTE_TAG = re.compile(r'<(?:script|link)\b[^>]*?"(https?://[^"]+)"[^>]*>')


def fetch() -> Path:
    """The folder of the packages' archives. npm downloads those that it lacks."""
    default = platformdirs.user_cache_path("benchctl") / "site-scripts"
    cache = Path(os.environ.get("BENCHCTL_SITE_SCRIPTS") or default)
    missing = [package for package in PACKAGES if not package.is_in(cache)]
    if not missing:
        return cache
    otherwise = f"copy {cache} from a machine that has built an offline site, or drop --offline."
    npm = programs.find("npm", f"Install npm to download asv's scripts once, {otherwise}")
    remedy = f"Check that npm reaches its registry, {otherwise}"
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as name:
        download = Path(name)
        wanted = [f"{package.name}@{package.version}" for package in missing]
        command = [npm, "pack", "--ignore-scripts", "--loglevel=error", "--fetch-retries=1"]
        programs.call("npm pack", [*command, *wanted], download, remedy)
        for package in missing:
            if not package.is_in(download):
                raise BenchctlError(f"npm's {package.archive} has the wrong checksum", remedy)
            (download / package.archive).replace(cache / package.archive)
    return cache


def vendor(pages: Path, cache: Path) -> None:
    copies = {}
    for package in PACKAGES:
        with tarfile.open(cache / package.archive) as archive:
            for file in package.files:
                member = archive.extractfile(f"package/{file}")
                assert member is not None
                copy = f"vendor/{package.name}/{PurePosixPath(file).name}"
                (pages / copy).parent.mkdir(parents=True, exist_ok=True)
                (pages / copy).write_bytes(member.read())
                copies[_plain_name(file)] = copy

    def localise(tag: re.Match[str]) -> str:
        if _plain_name(tag[1]) not in copies:
            raise BenchctlError(
                f"this version of asv loads {tag[1]}, of which benchctl has no copy",
                "Install asv 0.6.6, or drop --offline.",
            )
        local = tag[0].replace(tag[1], copies[_plain_name(tag[1])])
        return re.sub(r'\s(?:integrity|crossorigin|referrerpolicy)="[^"]*"', "", local)

    page = pages / "index.html"
    page.write_text(REMOTE_TAG.sub(localise, page.read_text("utf-8")), "utf-8")


def _plain_name(address: str) -> str:
    """A file's name without version or `.min`, in which a CDN and a package differ."""
    return re.sub(r"-[\d.]+\d|\.min", "", PurePosixPath(address).name)
