#!/usr/bin/env bash
# Builds cbc in the Action's own checkout, and installs bubblewrap where that can be done.
set -euo pipefail

if ! node -e 'const [major, minor] = process.versions.node.split(".").map(Number); process.exit(major * 100 + minor >= 2019 ? 0 : 1)'; then
  echo "::error title=cbc::cbc needs Node 20.19 or later on PATH. Run actions/setup-node first."
  exit 2
fi
node "$(dirname "$0")/../scripts/set-up.js"

# Without it, or where the runner forbids it, the verdict is the same and says that it was not isolated.
if [ "$ISOLATION" != off ] && ! command -v bwrap >/dev/null && command -v apt-get >/dev/null; then
  { sudo -n apt-get update -qq && sudo -n apt-get install -y -qq bubblewrap; } >/dev/null 2>&1 ||
    echo "bubblewrap could not be installed."
fi
