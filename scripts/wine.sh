#!/usr/bin/env bash
# Runs a Windows Python under Wine, with this checkout installed: scripts/wine.sh -m benchctl doctor
# The first call sets both up in .tools/windows. It needs Debian on x86-64, and micromamba.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
home=$root/.tools/windows
python=$home/python
site=$python/Lib/site-packages

windows_path() { echo "Z:${1//\//\\}"; }

export WINEPREFIX=$home/prefix WINEDEBUG=-all
# No Mono, Gecko or crash dialog; and Microsoft's own C runtime, which comes with the Python.
export WINEDLLOVERRIDES="mscoree=;mshtml=;ucrtbase=n,b;winedbg.exe=d"
export WINEPATH=
for folder in "" /Library/bin /Library/mingw-w64/bin; do
  WINEPATH+="$(windows_path "$python$folder");"
done
unset DISPLAY PYTHONDONTWRITEBYTECODE VIRTUAL_ENV

install_wine() {
  local sudo=
  [ "$(id -u)" = 0 ] || sudo=sudo
  $sudo apt-get update -qq
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq \
    -o DPkg::Lock::Timeout=600 --no-install-recommends wine wine64
}

install_python() {
  if ! command -v micromamba >/dev/null; then
    echo "micromamba fetches the Windows Python and its C compiler. Install it first." >&2
    exit 1
  fi
  rm -rf "$python"
  CONDA_OVERRIDE_WIN=10 micromamba create --quiet --yes --platform win-64 --prefix "$python" \
    --channel conda-forge python=3.12 m2w64-gcc
  # Holds a pip laid out for Linux, and on Windows would be the same folder as Lib.
  rm -rf "$python/lib"
  # Wine's WMI hangs or crashes, and `platform` does without.
  rm "$python/DLLs/_wmi.pyd"
  link_random_source
}

# Libraries written in Rust take random bytes from a DLL that Wine 8 lacks.
link_random_source() (
  cd "$home"
  printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >random.def
  printf '.globl DllMain\nDllMain: mov $1, %%eax\nret\n' | as -o random.o
  objcopy --only-section .text --output-target pe-x86-64 random.o
  ld -m i386pep --shared --entry DllMain -o "$python/bcryptprimitives.dll" random.o random.def
  rm random.def random.o
)

install_packages() (
  cd "$root"
  .tools/bin/uv export --quiet --frozen --all-extras --no-hashes --output-file "$home/locked.txt"
  .tools/bin/uv pip sync --quiet --python .venv --no-compile --target "$site" \
    --python-version 3.12 --python-platform x86_64-pc-windows-msvc "$home/locked.txt"
  sed -i 's|^/|Z:/|' "$site"/*benchctl.pth
  # uv's wheel holds its program as a script, and Python looks for it here.
  cp "$site/bin/uv.exe" "$python/Scripts/"
)

command -v wine >/dev/null || install_wine
[ -e "$python/bcryptprimitives.dll" ] || install_python
if [ ! -d "$WINEPREFIX" ]; then
  wineboot --init >/dev/null 2>&1
  winecfg -v win10
fi
wanted=$(cat "$root/uv.lock" "$root/pyproject.toml" | sha256sum)
if [ "$wanted" != "$(cat "$site/.installed" 2>/dev/null)" ]; then
  install_packages
  echo "$wanted" >"$site/.installed"
fi

# Python does not start under Wine if a standard stream is a file, so each is made a pipe.
: | wine "$python/python.exe" "$@" 2>&1 | cat
