#!/usr/bin/env bash
# Gets a Python 3.13, on which the install tests also run.
set -euo pipefail
cd "$(dirname "$0")/../.."

for python in .tools/python3.13/bin/python python3.13 "${PYENV_ROOT:-$HOME/.pyenv}"/versions/3.13*/bin/python; do
  if "$python" -c '' 2>/dev/null; then exit 0; fi
done
if command -v micromamba >/dev/null; then
  micromamba create --quiet --yes --prefix "$PWD/.tools/python3.13" --channel conda-forge python=3.13
else
  .tools/bin/uv python install 3.13
fi
