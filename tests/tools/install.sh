#!/usr/bin/env bash
# Install into a folder every outside program that the tests need, pinned. Needs npm and micromamba.
set -euo pipefail
tools=$1

for program in npm micromamba; do
  command -v "$program" > /dev/null || { echo "the tests need $program on PATH" >&2; exit 2; }
done

bash "$(dirname "$0")/agent_clis.sh" install "$tools/agents"
npm install --prefix "$tools/typescript" --save-exact --no-audit --no-fund typescript@5.9.3
# A git that is new enough for reftable.
micromamba create --yes --quiet --prefix "$PWD/$tools/conda" --channel conda-forge git=2.56 git-lfs=3.7
