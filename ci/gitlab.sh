#!/usr/bin/env bash
# The GitLab job. docs/ci.md describes the variables REVIEW_CYCLE_*.
set -euo pipefail
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"

reports=review-cycle-report

fail() {
    echo "error: the review did not happen: $1" >&2
    exit 2
}

fetch() {
    git fetch --quiet --no-tags --no-recurse-submodules "$@" ||
        fail "the old side could not be fetched from origin"
}

# The change may hold a clean report of its own, or a link, under this name.
rm -rf "$reports"
mkdir "$reports"

target=${REVIEW_CYCLE_BASE:-$CI_DEFAULT_BRANCH}
commit=${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}
# A label outlives a push, so it must name the commit that it accepts.
label=${REVIEW_CYCLE_WAIVER_LABEL:-accept-waivers}::$commit
if [ -n "${CI_MERGE_REQUEST_IID:-}" ]; then
    # Merged results are built on the target's tip. Otherwise GitLab has worked out the merge base.
    base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-}}
    [ -n "$base" ] || fail "GitLab names no commit to compare with"
    git cat-file -e "$base^{commit}" 2>/dev/null || fetch --depth=1 origin "$base"
    way="adding the label $label and running a new pipeline"
elif [[ -n ${CI_COMMIT_TAG:-} || ${CI_COMMIT_BRANCH:-} = @("$target"|"$CI_DEFAULT_BRANCH") ]]; then
    # GitLab shows a merge request's findings only if the target branch has a report to compare
    # with. A branch introduces nothing to itself.
    echo '[]' >"$reports/code-quality.json"
    exit
else
    find_base "refs/heads/$target"
    way="running a pipeline with the variable REVIEW_CYCLE_ACCEPT_WAIVERS=$commit"
fi

flags=("--report=gitlab=$reports/code-quality.json" "--report=html=$reports/index.html")
advice="If the change brings waivers, a maintainer accepts them by $way."
maintainers=${REVIEW_CYCLE_MAINTAINERS:-}
if is_listed "$label" "${CI_MERGE_REQUEST_LABELS:-}" || [ "${REVIEW_CYCLE_ACCEPT_WAIVERS:-}" = "$commit" ]; then
    if [ -z "$maintainers" ] || is_listed "${GITLAB_USER_LOGIN:-}" "$maintainers"; then
        flags+=(--accept-new-waivers) advice=
    else
        advice="The acceptance is ignored, as none of REVIEW_CYCLE_MAINTAINERS started this pipeline."
    fi
fi
[ -z "${CI_MERGE_REQUEST_IID:-}" ] || [ -z "${REVIEW_CYCLE_TOKEN:-}" ] || flags+=(--comment)

find_binary
status=0
review "$base" "${REVIEW_CYCLE_REVIEWERS:-}" "${REVIEW_CYCLE_MIN_SCORE:-}" "${flags[@]}" || status=$?
[[ $status != 1 || -z $advice ]] || echo "$advice"
exit $status
