#!/usr/bin/env bash
# Downloads the scripts of the offline site, so that the tests need no network.
set -euo pipefail

# Not in packages/site.txt: Debian's npm conflicts with a Node.js that brings its own.
if ! command -v npm >/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends npm
fi
.venv/bin/python -c 'from benchctl_reports.site import offline; offline.fetch()'
