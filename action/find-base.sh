#!/usr/bin/env bash
# Completes a shallow checkout, and sets the output `base` to the commit that HEAD is compared with.
set -euo pipefail

fail() {
  echo "::error title=cbc::$1"
  exit 2
}

case "$GITHUB_EVENT_NAME" in
  pull_request_target | workflow_run)
    fail "cbc runs the change's code, and under $GITHUB_EVENT_NAME that could reach your secrets. Use pull_request."
    ;;
esac
head=$(git rev-parse --verify --quiet HEAD) || fail "There is no checkout here. Run actions/checkout first."

# A checkout that kept its credentials has this header already, and a second one would be refused.
fetch() {
  if [ -n "$TOKEN" ] && ! git config --get-regexp '^http\..*extraheader$' >/dev/null; then
    GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="http.$GITHUB_SERVER_URL/.extraheader" \
      GIT_CONFIG_VALUE_0="Authorization: Basic $(printf 'x-access-token:%s' "$TOKEN" | base64 | tr -d '\n')" \
      git fetch --quiet --no-tags --no-recurse-submodules "$@"
  else
    git fetch --quiet --no-tags --no-recurse-submodules "$@"
  fi
}

# All of the history, since a file's risk depends on how often it has changed.
if [ "$(git rev-parse --is-shallow-repository)" = true ]; then fetch --unshallow origin "$head"; fi

# An approval names the pull request's own commit, which a merge queue that squashes leaves out.
if [[ "$QUEUE_BRANCH" =~ /pr-([0-9]+)-[0-9a-f]+$ ]]; then
  fetch origin "refs/pull/${BASH_REMATCH[1]}/head" || echo "The pull request cannot be fetched, so no approval will count."
fi

if [ -z "$NAMED_BASE" ] && [ -n "$PULL_HEAD" ] && [ "$head" != "$PULL_HEAD" ]; then
  # The forge's trial merge. The base that the event names may be older than the one in it.
  [ "$(git rev-parse --verify --quiet HEAD^2)" = "$PULL_HEAD" ] ||
    fail "The checkout is neither the pull request's commit nor its merge. Check one of those out, or set the input base."
  base=$(git rev-parse HEAD^1)
else
  wanted=${NAMED_BASE:-$EVENT_BASE}
  [[ "$wanted" =~ [^0] ]] || fail "This event names no base. Set the input base."
  if ! other=$(git rev-parse --verify --quiet --end-of-options "$wanted^{commit}"); then
    fetch --end-of-options origin "$wanted" || fail "The base cannot be fetched."
    other=FETCH_HEAD
  fi
  base=$(git merge-base HEAD "$other") || fail "The change shares no history with its base."
fi
echo "base=$base" >>"$GITHUB_OUTPUT"
