#!/usr/bin/env bash
# Make a virtual environment that has pip:  make_venv.sh PYTHON FOLDER
set -euo pipefail
python=$1 folder=$2

# Debian and Ubuntu keep pip's installer out of Python, in a package of its own.
if ! "$python" -c 'import ensurepip' 2> /dev/null; then
  package=$("$python" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')
  echo "$python cannot make a virtual environment without $package, so apt will install that" >&2
  apt=(env DEBIAN_FRONTEND=noninteractive apt-get --quiet --yes)
  [ "$(id -u)" = 0 ] || apt=(sudo "${apt[@]}")
  "${apt[@]}" update && "${apt[@]}" install --no-install-recommends "$package" || {
    echo "as root, run \`apt-get install $package\`; then run make again" >&2
    exit 2
  }
fi
"$python" -m venv "$folder"
