#!/usr/bin/env bash
# Gets Go for the suite tests, and compiles its standard library as they need it.
set -euo pipefail

if ! command -v go >/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends golang-go
fi
go build -trimpath testing regexp
