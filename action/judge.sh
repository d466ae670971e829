#!/usr/bin/env bash
# Runs `cbc ci`, shows its annotations, sets the Action's outputs, and exits as it did.
set -euo pipefail

scratch=$(mktemp -d "$RUNNER_TEMP/cbc.XXXXXX")
reports=$scratch/reports
export CBC_HOME=${CBC_HOME:-$scratch/store}

arguments=(--base "$BASE" --head HEAD --max-risk "$MAX_RISK" --intent "$INTENT")
if [ -n "$ISOLATION" ]; then arguments+=(--isolation "$ISOLATION"); fi
while IFS= read -r line; do
  if [ -n "$line" ]; then arguments+=("$line"); fi
done <<<"$ARGUMENTS"

# What the change's tests print must not be taken for a command to the runner.
pause=$(node -p 'crypto.randomUUID()')
echo "::stop-commands::$pause"
code=0
node "$GITHUB_ACTION_PATH/bin/cbc.js" ci "${arguments[@]}" \
  --result "$reports/result.json" --sarif "$reports/findings.sarif" --junit "$reports/junit.xml" \
  --annotations "$scratch/annotations" 2>&1 || code=$?
echo "::$pause::"

if [ -f "$scratch/annotations" ]; then
  cat "$scratch/annotations"
  node "$GITHUB_ACTION_PATH/action/outputs.js" "$reports" >>"$GITHUB_OUTPUT"
fi
exit "$code"
