#!/usr/bin/env bash
# Gets the programs that `npm run test:peers`, `test:cluster` and `test:install` need, unless they are on PATH or here already.
set -euo pipefail
cd "$(dirname "$0")/.."

# test/support/programs.ts looks in the same folders.
unpacked="${XDG_CACHE_HOME:-$HOME/.cache}/stepgate-peers"
PATH="$PATH:$unpacked/usr/bin:$unpacked/usr/sbin"

lacks() { ! command -v "$1" >/dev/null; }
as_root() { if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi; }

# Installing a server's package would also start it as a system service.
unpack() {
  mkdir -p "$unpacked"
  (cd "$unpacked" && apt-get download -qq "$1" && dpkg -x "$1"_*.deb . && rm "$1"_*.deb)
}

if lacks nginx || lacks promtool || lacks chromium; then
  if lacks apt-get; then
    echo "The peer tests need nginx, promtool and chromium on PATH." >&2
    exit 1
  fi
  as_root apt-get update -qq
fi
if lacks nginx; then unpack nginx; fi
if lacks promtool; then unpack prometheus; fi
if lacks chromium; then
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium >/dev/null
fi

# Takes a new folder, and the packages to put in it.
from_conda() {
  if lacks micromamba; then
    echo "The tests need these programs on PATH, or micromamba to get them from conda-forge: ${*:2}" >&2
    exit 1
  fi
  micromamba create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}"
}

servers="${TMPDIR:-/tmp}/stepgate-servers"
llama="${TMPDIR:-/tmp}/stepgate-llama"
PATH="$PATH:$servers/bin:$llama/bin"
if lacks initdb || lacks temporal || lacks docker-compose; then
  from_conda "$servers" postgresql temporalio-cli docker-compose
fi
# The builds for graphics cards bring much larger libraries with them.
if lacks llama-server; then from_conda "$llama" 'llama.cpp=*=cpu*'; fi

python="${TMPDIR:-/tmp}/stepgate-python"
if lacks "${PEER_PYTHON:-$python/bin/python}"; then from_conda "$python" python openai langchain-openai; fi
