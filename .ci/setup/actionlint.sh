#!/usr/bin/env bash
# Gets actionlint, which checks the manual's GitHub workflows.
set -euo pipefail
cd "$(dirname "$0")/../.."

if command -v actionlint >/dev/null || [ -x .tools/actionlint/bin/actionlint ]; then exit 0; fi
if command -v micromamba >/dev/null; then
  micromamba create --quiet --yes --prefix "$PWD/.tools/actionlint" --channel conda-forge actionlint
else
  GOBIN="$PWD/.tools/actionlint/bin" go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.7
fi
