#!/usr/bin/env bash
# Builds liboqs as a user would, so that the tests cover both back ends.
set -euo pipefail
cd "$(dirname "$0")/../.."
export PATH="$PATH:$HOME/.cargo/bin"

if ! command -v cargo >/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends cargo
fi
# The tests reach these two by their liboqs names.
.venv/bin/benchctl setup liboqs --with sntrup761 --with falcon-512
