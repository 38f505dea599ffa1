#!/bin/sh
# Passes Claude Code's event on to review-cycle.
if ! command -v review-cycle >/dev/null; then
    echo 'review-cycle is not on PATH, so nothing is reviewed. Install it, or disable its plugin.' >&2
    exit 1
fi
# Exit 2 would hold the agent, whatever had gone wrong. The wait stays under the time-out in hooks.json.
review-cycle hook --wait "${REVIEW_CYCLE_WAIT:-4m}" || exit 1
