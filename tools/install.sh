#!/usr/bin/env bash
# Installs what is missing, builds build/tyto and shows with a short PRP test that it works.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/packages.sh
cmake -B build -DCMAKE_UNITY_BUILD=ON
cmake --build build --parallel "$(nproc)"

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
build/tyto -dir "$folder" -prp 86243
if ! grep -q '"status":"P"' "$folder/results.txt"; then
  echo "The test did not find that 2^86243 - 1 is prime, so do not use this build on this device." >&2
  exit 1
fi
echo "Tyto works and is at $PWD/build/tyto"
