#!/usr/bin/env bash
# Install into a folder every outside program that the tests need, pinned. Needs npm and micromamba.
set -euo pipefail
tools=$1

for program in npm micromamba; do
  command -v "$program" > /dev/null || { echo "the tests need $program on PATH" >&2; exit 2; }
done

# The browser is the exception: it comes from the system, for the sake of its many libraries.
if ! command -v chromium > /dev/null && ! command -v chromium-browser > /dev/null; then
  if [ "$(id -u)" != 0 ] || ! command -v apt-get > /dev/null; then
    echo "the tests need chromium on PATH; on Debian: sudo apt-get install chromium" >&2
    exit 2
  fi
  apt-get update --quiet
  DEBIAN_FRONTEND=noninteractive apt-get install --yes --quiet --no-install-recommends chromium fonts-dejavu-core
fi

bash "$(dirname "$0")/agent_clis.sh" install "$tools/agents"
npm install --prefix "$tools/typescript" --save-exact --no-audit --no-fund typescript@5.9.3
# A git that is new enough for reftable.
micromamba create --yes --quiet --prefix "$PWD/$tools/conda" --channel conda-forge git=2.56 git-lfs=3.7
micromamba create --yes --quiet --prefix "$PWD/$tools/temporal" --channel conda-forge temporalio-cli=1.7.0
