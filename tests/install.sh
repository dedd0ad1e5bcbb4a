#!/usr/bin/env bash
# Installs radlabel outside the checkout in each documented way, and labels a report with each install.
# Usage: tests/install.sh [git] [crates] [npm]     The default is all three. npm needs dist/, from ./build.sh.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The installs reuse the libraries that are compiled in target/, but leave its binary alone.
sharing=(--target-dir "$scratch/target" --config "build.build-dir='$root/target'")
# cargo would take a copy of our own crates for the checkout's, and mix their builds up, unless their profile differs.
# Leaving them unoptimised tells them apart, and is quick.
for crate in $(sed -n 's/^name = "\(radlabel.*\)"$/\1/p' Cargo.lock); do
  sharing+=(--config "profile.release.package.$crate.opt-level=0")
done

# The sources as they are now, committed or not, in a repository of their own.
snapshot() {
  [ ! -d "$scratch/source" ] || return 0
  mkdir "$scratch/source"
  tar -c --exclude=./target --exclude=./dist --exclude=./runs --exclude=./.git --exclude=node_modules . |
    tar -x -C "$scratch/source"
  git -C "$scratch/source" init -q
  git -C "$scratch/source" add .
  git -C "$scratch/source" -c user.name=test -c user.email=test@example.org -c commit.gpgsign=false commit -qm Snapshot
}

# Runs a copy of a binary alone in a folder, with no environment and, where the system allows it, no network.
labels_alone() {
  local folder offline=()
  folder=$(mktemp -d -p "$scratch")
  cp "$1" "$folder/radlabel"
  ! unshare -rn true 2>/dev/null || offline=(unshare -rn)
  (cd "$folder" && echo "Small left pleural effusion." | "${offline[@]}" env -i ./radlabel label --format jsonl) |
    grep '"name":"pleural_effusion","status":"present"' >/dev/null
  echo "ok: $2"
}

from_git() {
  snapshot
  cargo install --locked --git "file://$scratch/source" radlabel --root "$scratch/git" "${sharing[@]}"
  labels_alone "$scratch/git/bin/radlabel" "cargo install --git"
}

from_crates() {
  snapshot
  (cd "$scratch/source" && cargo package --quiet --workspace --exclude 'radlabel-web*' --exclude radlabel-wasm \
    --no-verify --target-dir "$scratch/packed")
  mkdir "$scratch/crates"
  # Packaging drops the workspace's profile, without which the libraries would be compiled anew.
  sed -n '/^\[profile/,$p' Cargo.toml >"$scratch/registry.toml"
  echo "[patch.crates-io]" >>"$scratch/registry.toml"
  local crate name size
  for crate in "$scratch"/packed/package/*.crate; do
    name=$(basename "$crate" .crate) size=$(wc -c <"$crate")
    echo "$name: $size bytes"
    [ "$size" -lt 10000000 ] || { echo "$name is over the registry's limit of 10 MB" >&2 && exit 1; }
    tar -xzf "$crate" -C "$scratch/crates"
    [ "${name%-*}" = radlabel ] || echo "${name%-*} = { path = \"$scratch/crates/$name\" }" >>"$scratch/registry.toml"
  done
  (cd "$scratch"/crates/radlabel-[0-9]* &&
    cargo build --release --config "$scratch/registry.toml" "${sharing[@]}")
  labels_alone "$scratch/target/release/radlabel" "the crates from cargo package"
}

from_npm() {
  mkdir "$scratch/app"
  cp tests/install/app/* "$scratch/app"
  local tarball
  tarball=$(npm pack "$root/dist/pkg" --silent --pack-destination "$scratch")
  (cd "$scratch/app" && npm install --silent --offline --no-audit --no-fund "$scratch/$tarball")
  node tests/install/check-app.js "$scratch/app"
}

[ $# -gt 0 ] || set -- git crates npm
for way; do
  "from_$way"
done
