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

servers="${TMPDIR:-/tmp}/stepgate-servers"
PATH="$PATH:$servers/bin"
if lacks initdb || lacks temporal || lacks docker-compose; then
  if lacks micromamba; then
    echo "The tests need PostgreSQL's programs, temporal and docker-compose on PATH, or micromamba to get them from conda-forge." >&2
    exit 1
  fi
  micromamba create --quiet --yes --prefix "$servers" --override-channels --channel conda-forge postgresql temporalio-cli docker-compose
fi
