# shellcheck shell=bash
# Installs tools under target/tools and puts them on PATH. Sourced from the project's root.

tools=$PWD/target/tools

missing() {
  echo "error: $1" >&2
  exit 1
}

# require PROGRAM: a program that is not installed from here.
require() {
  command -v "$1" >/dev/null || missing "$1 is needed, and is not on PATH"
}

# python_packages FILE: the packages of a requirements file, in a virtual environment.
python_packages() {
  [ -x "$tools/python/bin/pip" ] || python3 -m venv "$tools/python"
  PATH=$tools/python/bin:$PATH
  python -m pip install --quiet --disable-pip-version-check --requirement "$1"
}

# conda_program PROGRAM PACKAGE [COMMAND...]: a program from conda-forge, unless there is one
# already for which COMMAND succeeds.
conda_program() {
  local program=$1 package=$2
  shift 2
  PATH=$tools/$program/bin:$PATH
  if command -v "$program" >/dev/null && "${@:-true}" >/dev/null 2>&1; then
    return
  fi
  command -v micromamba >/dev/null ||
    missing "$program ($package) is needed; put it on PATH, or micromamba to install it with"
  echo "Installing $package in target/tools" >&2
  micromamba create --yes --quiet --prefix "$tools/$program" \
    --override-channels --channel conda-forge "$package" >/dev/null
  hash -r
}

# locked_node_packages FOLDER: the packages of a folder's lock file, in that folder.
locked_node_packages() {
  [ "$1/node_modules/.package-lock.json" -nt "$1/package-lock.json" ] ||
    (cd "$1" && npm ci --ignore-scripts --no-audit --no-fund >&2)
}

# debian_package PACKAGE COMMAND...: a Debian package, unless COMMAND succeeds without it.
debian_package() {
  if ! "${@:2}" >/dev/null && [ "$EUID" = 0 ] && command -v apt-get >/dev/null; then
    echo "Installing $1 with apt-get" >&2
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq "$1" >/dev/null
  fi
}

# debian_program PROGRAM [PACKAGE]: a program from Debian, unless there is one.
debian_program() {
  debian_package "${2:-$1}" command -v "$1"
  require "$1"
}

# node_packages FOLDER: the packages of a folder's package.json, for Node 20 or later.
node_packages() {
  conda_program node nodejs=20 node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)'
  mkdir -p "$tools/npm"
  cp "$1/package.json" "$tools/npm"
  npm install --prefix "$tools/npm" --silent --no-audit --no-fund --ignore-scripts
}
