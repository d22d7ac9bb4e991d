# shellcheck shell=bash
# Sourced by the other scripts. Goes to the checkout's root, and offers functions that install
# what is missing. Tools and build output live in MOMENTS_CACHE, outside the checkout.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

cache=${MOMENTS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/moments}
wasm=wasm32-unknown-unknown
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$cache/target}
export PATH=$cache/tools/bin:$cache/toolchain/bin:$cache/node/bin:$cache/python/bin:$PATH:$cache/servers/bin

has() { command -v "$1" > /dev/null; }

fail() {
  echo "$*" >&2
  exit 1
}

has_wasm_target() {
  has rustc && [ -d "$(rustc --print target-libdir --target $wasm)" ]
}

# Installs Debian packages that are not there yet. Elsewhere, says which are needed.
need_packages() {
  if ! has apt-get; then
    echo "Not a Debian system. If a step fails, install: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2> /dev/null | grep -q 'ok installed' ||
      missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

has_conda() { has micromamba || has conda; }

# Makes a folder of the cache from conda-forge's packages.
conda_create() {
  "$(command -v micromamba || command -v conda)" create -y -q -p "$cache/$1" \
    --override-channels -c conda-forge "${@:2}"
  hash -r
}

# Rust with the wasm target. conda-forge's comes first, as it spares compiling Trunk.
need_rust() {
  has cc || need_packages build-essential
  has_wasm_target && return
  has_conda && conda_create toolchain rust=1.96.0 "rust-std-$wasm=1.96.0" 'trunk=0.21' && return
  has rustup && rustup target add $wasm && return
  fail "Moments needs Rust 1.95 or later with the $wasm target. Install rustup (https://rustup.rs)," \
    "micromamba or conda, and run this again."
}

has_node() { has npm && node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)'; }

# conda-forge's comes first, as Debian 12's is too old.
need_node() {
  has_node && return
  if has_conda; then conda_create node 'nodejs=22'; else need_packages nodejs npm; fi
  has_node || fail "Moments needs Node 20 or later, with npm. Install it, micromamba or conda, and run this again."
}

# The npm packages, Trunk, and the wasm-bindgen that Cargo.lock names, so that Trunk downloads no tools.
need_web_tools() {
  need_rust
  need_node
  # The app's minifiers, and the linters.
  [ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --no-audit --no-fund
  has trunk || cargo install --locked --root "$cache/tools" trunk --version '^0.21'

  local version
  version=$(sed -n '/^name = "wasm-bindgen"$/{n;s/version = "\(.*\)"/\1/p;}' Cargo.lock)
  if ! has wasm-bindgen || [ "$(wasm-bindgen --version)" != "wasm-bindgen $version" ]; then
    # Not --locked: a registry mirror may lack a version that its lock file names.
    cargo install --root "$cache/tools" wasm-bindgen-cli --version "$version" --bin wasm-bindgen
  fi
}

# Builds the command, and names it in MOMENTS_BIN.
build_command() {
  cargo build --locked --release -p moments
  export MOMENTS_BIN=$CARGO_TARGET_DIR/release/moments
}

# Builds the web app with the demo library, and names its folder in MOMENTS_APP.
build_app() {
  trunk build --dist dist
  export MOMENTS_APP=$PWD/dist
}
