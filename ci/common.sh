# shellcheck shell=bash
# What the GitHub Action and the GitLab job share. Each defines `fail MESSAGE`, which exits 2.

# Sets `binary` to the review-cycle on PATH, or else to one built from this script's own checkout.
find_binary() {
    binary=$(command -v review-cycle) && return
    command -v cargo >/dev/null || fail "neither review-cycle nor cargo is on PATH"
    local checkout
    checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
    # From there, since cargo and rustup obey files in the current folder, which the change controls.
    (cd "$checkout" && cargo build --release --locked --target-dir target) ||
        fail "review-cycle could not be built"
    binary=$checkout/target/release/review-cycle
}

# review BASE REVIEWERS MIN_SCORE [FLAG...]
# Both sides come from git's objects. Naming the reviewers keeps the configured ones from running.
review() {
    local flags=(--strict --from "$1" --to HEAD) reviewer
    while read -r reviewer; do
        [ -z "$reviewer" ] || flags+=("--reviewer=$reviewer")
    done <<<"$2"
    [[ $2 = *[![:space:]]* ]] || flags+=(--reviewer=builtin)
    [ -z "$3" ] || flags+=("--min-score=$3")
    "$binary" review "${flags[@]}" "${@:4}"
}

# is_listed WORD LIST, where commas separate the list's items.
is_listed() {
    [[ -n $1 && ,${2//, /,}, = *,"$1",* ]]
}
