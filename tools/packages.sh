#!/usr/bin/env bash
# Installs those of Tyto's build dependencies, and of the packages named as arguments, that Debian or Ubuntu lacks.
set -euo pipefail

packages=(g++ make cmake libfmt-dev libgmp-dev libprimesieve-dev nettle-dev nlohmann-json3-dev zlib1g-dev
  ocl-icd-opencl-dev opencl-clhpp-headers pocl-opencl-icd "$@")

if ! command -v apt-get >/dev/null; then
  echo "This is not Debian or Ubuntu, so the equivalents of these packages must be installed already: ${packages[*]}" >&2
  exit 0
fi

missing=()
for package in "${packages[@]}"; do
  [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
done
((${#missing[@]})) || exit 0

as_root=()
if ((EUID != 0)); then
  if ! command -v sudo >/dev/null; then
    echo "As root, run this, then try again: apt-get install ${missing[*]}" >&2
    exit 1
  fi
  as_root=(sudo)
fi
echo "Installing ${missing[*]}"
"${as_root[@]}" apt-get update
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${missing[@]}"
