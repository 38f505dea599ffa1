# shellcheck shell=bash
# What .ci/run and .ci/release share.

command -v micromamba >/dev/null || { echo "Put micromamba on PATH first." >&2 && exit 1; }

# Usage: need PROGRAM:DEBIAN-PACKAGE...
need() {
    local pair missing=()
    for pair in "$@"; do
        command -v "${pair%:*}" >/dev/null || missing+=("${pair#*:}")
    done
    [ ${#missing[@]} = 0 ] || install_packages "${missing[@]}"
}

install_packages() {
    local root=()
    [ "$(id -u)" = 0 ] || root=(sudo)
    "${root[@]}" apt-get update -qq
    "${root[@]}" apt-get install -y -qq "$@" >/dev/null
}

# Usage: clippy_for TARGET FLAG...
# Compiles and lints for another system, without linking or running. The flags choose the packages.
clippy_for() {
    local target=$1 version sysroot flags
    shift
    version=$(rustc --version | cut -d ' ' -f 2)
    sysroot=$PWD/target/std-$target-$version
    [ -d "$sysroot/lib/rustlib/$target" ] ||
        micromamba create --quiet --yes --no-deps --prefix "$sysroot" --channel conda-forge "rust-std-$target=$version"

    flags=CARGO_TARGET_${target//-/_}_RUSTFLAGS
    env "${flags^^}=--sysroot=$sysroot" \
        cargo clippy "$@" --locked --target "$target" --target-dir target/other-systems -- -D warnings
}
