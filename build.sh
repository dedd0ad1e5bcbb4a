#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"

usage() {
  cat <<'USAGE'
Usage: ./build.sh [COMMAND]

  (none)  build target/release/radlabel and dist/
  serve   build both, and serve dist/ on 127.0.0.1 (port $PORT, or 8080)
  test    build both, and run every check and test
  dist    build only dist/
  quick   build only dist/, without wasm-opt, for work on the page

It needs Rust and Node, and installs the other tools that it lacks.
USAGE
}

WASM=(--profile wasm --target wasm32-unknown-unknown --target-dir target/wasm -p radlabel-wasm -p radlabel-web -p radlabel-webgpu)
BINDINGS=target/wasm/bindgen
export PATH="$PWD/target/tools/bin:$PWD/node_modules/.bin:$PATH"

has() { command -v "$1" >/dev/null; }

debian_install() {
  if ! has apt-get; then
    echo "build.sh: please install $*, and run this again" >&2
    exit 1
  fi
  local as_root=()
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

install_compiler() {
  has cc || debian_install build-essential
}

install_wasm_tools() {
  [ -d "$(rustc --print target-libdir --target wasm32-unknown-unknown)" ] || rustup target add wasm32-unknown-unknown
  # The CLI must be of the very version of the library.
  local version
  version=$(sed -n '/^name = "wasm-bindgen"$/{n;s/version = "\(.*\)"/\1/p;}' Cargo.lock)
  if [ "$(wasm-bindgen --version 2>/dev/null)" != "wasm-bindgen $version" ]; then
    # It runs for seconds, so optimising it would cost more than it saves.
    cargo install wasm-bindgen-cli --version "$version" --locked --debug --no-default-features \
      --bin wasm-bindgen --root target/tools --config profile.dev.debug=false
  fi
  [ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --ignore-scripts
}

install_test_tools() {
  cargo fmt --version >/dev/null 2>&1 || rustup component add rustfmt
  cargo clippy --version >/dev/null 2>&1 || rustup component add clippy
  python3 -c 'import ensurepip' 2>/dev/null || debian_install python3-venv
  [ -n "${CHROMIUM:-}" ] || has chromium || has chromium-browser || has google-chrome || debian_install chromium
  [ -n "${FIREFOX:-}" ] || has firefox-esr || has firefox || debian_install firefox-esr
}

# bind CRATE NAME [optimise]: makes NAME.js and NAME_bg.wasm, unless they are already made of this build.
bind() {
  local built="target/wasm/wasm32-unknown-unknown/wasm/$1.wasm" module="$BINDINGS/$2_bg.wasm"
  local stamp="$BINDINGS/$2.stamp" made
  made="$(cksum <"$built") ${3:-}"
  [ "$(cat "$stamp" 2>/dev/null)" != "$made" ] || return 0
  rm -f "$stamp"
  wasm-bindgen "$built" --target web --out-dir "$BINDINGS" --out-name "$2" \
    --omit-default-module-path --remove-name-section --remove-producers-section
  [ -z "${3:-}" ] || wasm-opt "$3" --low-memory-unused "$module" -o "$module"
  # A browser without relaxed SIMD refuses a module that so much as holds it.
  [ "$2" != engine ] || wasm-opt --remove-relaxed-simd "$module" -o "$BINDINGS/engine-strict_bg.wasm"
  [ "$2" != webgpu ] || wasm-opt --remove-relaxed-simd "$module" -o "$module"
  echo "$made" >"$stamp"
}

build_cli() {
  install_compiler
  cargo build --release -p radlabel
}

# build_dist [quick]
build_dist() {
  install_compiler
  install_wasm_tools
  cargo build "${WASM[@]}"
  if [ "${1:-}" = quick ]; then
    bind radlabel_wasm engine
    bind radlabel_web page
    bind radlabel_webgpu webgpu
  else
    bind radlabel_wasm engine -O3
    bind radlabel_web page -O1
    bind radlabel_webgpu webgpu -O1
  fi
  node web/bundle.ts
}

run_tests() {
  install_test_tools
  cargo fmt --all --check
  npm run --silent check
  cargo clippy --release --workspace --all-targets -- -D warnings
  cargo clippy "${WASM[@]}" --all-targets -- -D warnings
  cargo test --release --workspace
  node --test --test-concurrency=1 'tests/**/*.test.js'
  tests/python/run.sh
  tests/install.sh
}

case "${1:-all}" in
  all | serve | test)
    build_cli
    build_dist
    [ "${1:-}" != serve ] || exec node web/serve.ts
    [ "${1:-}" != test ] || run_tests
    ;;
  dist) build_dist ;;
  quick) build_dist quick ;;
  -h | --help | help) usage ;;
  *)
    usage >&2
    exit 2
    ;;
esac
