#!/usr/bin/env bash
# Builds bloomlab as users do and the peers with native CPU flags, then times them side by side.
# Arguments choose parts: sweeps, hashes, filters, families, threads. BOOST_INCLUDE names Boost's include folder.
set -euo pipefail
cd "$(dirname "$0")/../.."
target=${CARGO_TARGET_DIR:-target}

cargo build --release -p bloomlab
cargo build --release -p bloomlab-peers
RUSTFLAGS="-C target-cpu=native" CARGO_PROFILE_RELEASE_LTO=true \
    cargo build --release -p bloomlab-peers --target-dir "$target/native"

boost=$target/native/boost-worker
if ! "${CXX:-c++}" -std=c++17 -O3 -DNDEBUG -march=native ${BOOST_INCLUDE:+-I "$BOOST_INCLUDE"} \
    crates/peers/boost.cpp -o "$boost" 2>"$boost.log"; then
    echo "Skipping Boost.Bloom, which did not compile ($boost.log). Set BOOST_INCLUDE to the headers of Boost 1.90 or later." >&2
    boost=-
fi

exec "$target/release/bloomlab-peers" compare "$target/release/bloomlab" "$target/native/release/bloomlab-peers" "$boost" "$@"
