#!/usr/bin/env bash
# The GitHub Action. action.yml passes its inputs as INPUT_* and parts of the event as EVENT_*.
set -euo pipefail
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"

# Not exported, so that no reviewer or build script inherits it.
token=$INPUT_TOKEN
unset INPUT_TOKEN

# Messages hold no branch name, label or other text that the change's author chose.
fail() {
    echo "::error title=review-cycle::The review did not happen: $1"
    printf '## ❌ review-cycle: Failed with an error\n\nThe review did not happen: %s.\n' "$1" \
        >>"$GITHUB_STEP_SUMMARY"
    exit 2
}

# In a container job another user owns the checkout, and git refuses it unless it is named.
at=${GIT_CONFIG_COUNT:-0}
export GIT_CONFIG_COUNT=$((at + 1)) "GIT_CONFIG_KEY_$at=safe.directory" "GIT_CONFIG_VALUE_$at=$(pwd -P)"

# The first, empty header drops one that the checkout left, as two would be refused.
fetch() {
    local key=http.$GITHUB_SERVER_URL/.extraheader at=${GIT_CONFIG_COUNT:-0} login
    login=$(printf 'x-access-token:%s' "$token" | base64 | tr -d '\n')
    (
        [ -z "$token" ] || export GIT_CONFIG_COUNT=$((at + 2)) \
            "GIT_CONFIG_KEY_$at=$key" "GIT_CONFIG_VALUE_$at=" \
            "GIT_CONFIG_KEY_$((at + 1))=$key" "GIT_CONFIG_VALUE_$((at + 1))=Authorization: Basic $login"
        git fetch --quiet --no-tags --no-recurse-submodules "$@"
    ) || fail "the history could not be fetched from origin"
}

# Only the event that adds the label counts. It names a commit, so a later push is not covered.
is_labelled_by_maintainer() {
    [[ $EVENT_ACTION = labeled && $EVENT_LABEL = "$INPUT_WAIVER_LABEL" ]] || return 1
    local role
    # Anyone with the triage role can add a label, and so can a bot.
    role=$(GH_TOKEN=$token GH_ENTERPRISE_TOKEN=$token GH_HOST=${GITHUB_SERVER_URL#*://} \
        gh api "repos/$GITHUB_REPOSITORY/collaborators/$EVENT_SENDER/permission" --jq .role_name) || {
        echo "::warning title=review-cycle::The label is ignored, as gh could not look up its sender's role."
        return 1
    }
    is_listed "$role" "$INPUT_WAIVER_ROLES" || {
        echo "::warning title=review-cycle::The label is ignored, as its sender's role is not in waiver-roles."
        return 1
    }
}

[ "$GITHUB_EVENT_NAME" != pull_request_target ] ||
    fail "pull_request_target gives a stranger's change your secrets, so use pull_request"
head=$(git rev-parse --verify --quiet HEAD) || fail "there is no checkout, so run actions/checkout first"

accepts=false
case $GITHUB_EVENT_NAME in
pull_request)
    [[ $head = "$GITHUB_SHA" || $head = "$EVENT_HEAD" ]] ||
        fail "the checkout is not the commit that this event is about"
    against=refs/heads/$GITHUB_BASE_REF
    if is_labelled_by_maintainer; then accepts=true; fi
    ;;
merge_group)
    # A queue has no labels, and a pull request enters it only once its own check has passed.
    against=$EVENT_BEFORE accepts=true
    ;;
push)
    against=refs/heads/$EVENT_DEFAULT_BRANCH
    # What is on the default branch has been accepted.
    if [ "$GITHUB_REF" = "$against" ]; then against=$EVENT_BEFORE accepts=true; fi
    ;;
*)
    [ -n "$INPUT_BASE" ] || fail "this event names no change, so set the input base"
    ;;
esac
[ -z "$INPUT_BASE" ] || against=refs/heads/$INPUT_BASE

find_base "$against"
find_binary

reports=$(mktemp -d "$RUNNER_TEMP/review-cycle.XXXXXX")
flags=(--format github)
[ $accepts = false ] || flags+=(--accept-new-waivers)
if [[ ${INPUT_COMMENTS:-} = true && $GITHUB_EVENT_NAME = pull_request ]]; then
    # review-cycle keeps it from whatever it starts.
    export REVIEW_CYCLE_TOKEN=$token
    flags+=(--comment)
fi
formats=(sarif json html)
for format in "${formats[@]}"; do
    flags+=("--report=$format=$reports/review-cycle.$format")
done

status=0
review "$base" "$INPUT_REVIEWERS" "$INPUT_MIN_SCORE" "${flags[@]}" || status=$?

for format in "${formats[@]}"; do
    file=$reports/review-cycle.$format
    [ ! -s "$file" ] || echo "$format=$file" >>"$GITHUB_OUTPUT"
done
if [[ $status = 1 && $accepts = false && $GITHUB_EVENT_NAME = pull_request ]]; then
    echo "If the change brings waivers, a maintainer accepts them by adding the label" \
        "'$INPUT_WAIVER_LABEL'. After a push, it must be removed and added again."
fi
exit $status
