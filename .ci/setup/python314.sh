#!/usr/bin/env bash
# Gets a Python 3.14, on which the install tests also run.
set -euo pipefail
cd "$(dirname "$0")/../.."

for python in .tools/python3.14/bin/python python3.14 "${PYENV_ROOT:-$HOME/.pyenv}"/versions/3.14*/bin/python; do
  if "$python" -c '' 2>/dev/null; then exit 0; fi
done
if command -v micromamba >/dev/null; then
  micromamba create --quiet --yes --prefix "$PWD/.tools/python3.14" --channel conda-forge python=3.14
else
  .tools/bin/uv python install 3.14
fi
