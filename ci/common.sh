# shellcheck shell=bash
# What the GitHub Action and the GitLab job share. Each defines `fail MESSAGE`, which exits 2, and
# `fetch ARGUMENT...`, which runs `git fetch` or fails.

# Sets `binary` to the review-cycle on PATH, or else to one built from this script's own checkout.
find_binary() {
    binary=$(command -v review-cycle) && return
    command -v cargo >/dev/null || fail "neither review-cycle nor cargo is on PATH"
    local checkout
    checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
    # From there, since cargo and rustup obey files in the current folder, which the change controls.
    (cd "$checkout" && env -u REVIEW_CYCLE_TOKEN cargo build --release --locked --target-dir target) ||
        fail "review-cycle could not be built"
    binary=$checkout/target/release/review-cycle
}

is_shallow() {
    [ "$(git rev-parse --is-shallow-repository)" = true ]
}

# Where history is cut off on the way to a merge base, a nearer one may lie behind the cut.
is_history_whole() {
    ! is_shallow ||
        ! grep -Fxf "$(git rev-parse --git-path shallow)" >/dev/null \
            < <(git rev-list HEAD "$target" --not "$base")
}

# Sets `base` to the merge base of HEAD and a branch or commit of origin.
find_base() {
    local target=refs/review-cycle/target head depth
    head=$(git rev-parse HEAD)
    for depth in --depth=32 --depth=256 --depth=2048 --unshallow; do
        is_shallow || depth=--quiet
        fetch "$depth" origin "+$1:$target" "$head"
        base=$(git merge-base HEAD "$target") && is_history_whole && return
        is_shallow || break
    done
    fail "HEAD and the base have no history in common"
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
