#!/bin/sh
# Runs a real cycle on a scratch copy of examples/shop. Arguments go to `review-cycle run`.
# Set REVIEW_CYCLE to use a binary that is already built.
set -eu

examples=$(cd "$(dirname "$0")" && pwd)
if [ -z "${REVIEW_CYCLE:-}" ]; then
    cd "$examples/.."
    cargo build --release --locked
    REVIEW_CYCLE=$(cd "${CARGO_TARGET_DIR:-target}" && pwd)/release/review-cycle
fi

scratch=$(mktemp -d "${TMPDIR:-/tmp}/review-cycle-demo.XXXXXX")
cd "$scratch"
cp -R "$examples/shop/base/." .
git init --quiet --initial-branch main
git add --all
git -c user.name=Demo -c user.email=demo@example.invalid -c commit.gpgsign=false \
    commit --quiet --no-verify --message "List the catalogue"
git checkout --quiet -b search
cp -R "$examples/shop/change/." .

printf 'The example is in %s, on a branch that adds a search page.\n\n' "$scratch"
exec "$REVIEW_CYCLE" run "$@"
