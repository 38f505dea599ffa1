#!/usr/bin/env bash
# Installs the program in each documented way, unoptimised, and runs tests/smoke.sh with it.
# `git` takes the last commit, and the others take the working tree.
# Usage: tests/install.sh [path] [git] [crates] [wheel] [sdist]    (default: all five)
set -euo pipefail
cd "$(dirname "$0")/.."

checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# One folder for all, so that the dependencies are built once.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$checkout/target}

smoke() {
    "$checkout/tests/smoke.sh" "$1/bin/review-cycle"
}

pip_in() {
    [ -d "$1" ] || python3 -m venv "$1"
    "$1/bin/pip" --quiet --disable-pip-version-check "${@:2}"
}

maturin() {
    pip_in "$scratch/maturin" install 'maturin<2'
    "$scratch/maturin/bin/maturin" "$@" --out "$scratch/dist"
}

from_path() {
    cargo install --quiet --debug --locked --root "$scratch/path" --path .
    smoke "$scratch/path"
}

from_git() {
    git init --quiet --bare --initial-branch main "$scratch/origin"
    git -C "$scratch/origin" fetch --quiet --update-shallow "$checkout" HEAD:main
    (cd "$scratch" && cargo install --quiet --debug --locked --root git --git "file://$scratch/origin" review-cycle)
    smoke "$scratch/git"
}

# Cargo builds each crate from its archive, so a missing embedded file fails here.
from_crates() {
    cargo package --quiet --workspace --locked --allow-dirty
    for crate in "$CARGO_TARGET_DIR"/package/*.crate; do
        for file in LICENSE README.md; do
            tar -xOf "$crate" "$(basename "$crate" .crate)/$file" | cmp - "$file"
        done
    done
}

from_wheel() {
    maturin build --quiet --profile dev
    pip_in "$scratch/wheel" install --no-index "$scratch"/dist/*.whl
    smoke "$scratch/wheel"
}

from_sdist() {
    maturin sdist
    MATURIN_PEP517_ARGS="--profile dev" pip_in "$scratch/sdist" install --no-cache-dir "$scratch"/dist/*.tar.gz
    smoke "$scratch/sdist"
}

[ $# -gt 0 ] || set -- path wheel git crates sdist
for way in "$@"; do
    echo "install: $way"
    case $way in
        path) from_path ;;
        git) from_git ;;
        crates) from_crates ;;
        wheel) from_wheel ;;
        sdist) from_sdist ;;
        *) echo "install: '$way' is none of path, git, crates, wheel and sdist" >&2 && exit 2 ;;
    esac
done
