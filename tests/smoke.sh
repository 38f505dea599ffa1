#!/usr/bin/env bash
# Runs the main job with an installed program, outside the checkout: review, fix, test, approve.
# Needs git and Python. On Windows it runs in Git Bash.
# Usage: tests/smoke.sh ABSOLUTE-PATH-OF-PROGRAM
set -euo pipefail

program=${1:?name the program to try}
demo=$(cd "$(dirname "$0")/../examples" && pwd)/demo.sh
scratch=$(mktemp -d)
trap 'cd / && rm -rf "$scratch"' EXIT
export XDG_CONFIG_HOME=$scratch/settings

# Usage: expect EXIT-CODE TEXT COMMAND...
expect() {
    local code=0
    "${@:3}" >"$scratch/output" 2>&1 </dev/null || code=$?
    if [ "$code" != "$1" ] || ! grep -qF "$2" "$scratch/output"; then
        cat "$scratch/output"
        echo "smoke: '${*:3}' exited with $code; expected $1 and '$2'" >&2
        exit 1
    fi
}

mkdir "$scratch/a café"
expect 0 "Review 10/10 - Auto-approved" env TMPDIR="$scratch/a café" REVIEW_CYCLE="$program" sh "$demo"
grep -F "Tests passed" "$scratch/output"
cd "$scratch/a café"/review-cycle-demo.*

unfixed() {
    cmp "$(dirname "$demo")/shop/change/shop/catalogue.py" shop/catalogue.py
    cmp "$(dirname "$demo")/shop/change/shop/web.py" shop/web.py
}
expect 0 "shop/web.py" "$program" undo
unfixed
expect 1 "3 critical issues" "$program" review

vandal="cmd:echo 'def count_matches(db, term): return 0' >> shop/catalogue.py; echo 'x = 1' > shop/new.py"
expect 3 "rolled back" "$program" run --fixer "$vandal" --max-cycles 1
unfixed
test ! -e shop/new.py

echo "smoke: $program works"
