#!/usr/bin/env bash
# Runs the real coding agents against a scripted model on loopback.
# Usage: tests/agents.sh [claude] [codex] [copilot] [gemini] [opencode]    (default: all)
set -euo pipefail
cd "$(dirname "$0")/.."

declare -A packages=(
    [claude]=@anthropic-ai/claude-code@2.1.358
    [codex]=@openai/codex@0.177.3
    [copilot]=@github/copilot@1.0.102
    [gemini]=@google/gemini-cli@0.72.0
    [opencode]=opencode-ai@1.19.5
)
[ $# -gt 0 ] || set -- "${!packages[@]}"

wanted=()
filters=()
for agent in "$@"; do
    wanted+=("${packages[$agent]:?is none of: ${!packages[*]}}")
    filters+=("agents::$agent::" "hooked::${agent}_")
    [ "$agent" != claude ] || filters+=(plugin::)
done
npm install --prefix target/agents --no-audit --no-fund --loglevel error --save-exact "${wanted[@]}"
export REVIEW_CYCLE_AGENTS=$PWD/target/agents/node_modules/.bin

cargo test --workspace --locked --test cli --no-run
tests=(cargo test --workspace --frozen --test cli -- --ignored "${filters[@]}")

# Where the system allows it, the agents get a network with nothing but loopback.
if unshare --map-root-user --net ip link set lo up 2>/dev/null; then
    exec unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' - "${tests[@]}"
fi
exec "${tests[@]}"
