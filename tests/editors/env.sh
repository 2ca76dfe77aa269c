# shellcheck shell=bash
# Sourced by install, lint and run. Leaves the shell at the top of the repository, with the tools on PATH.
set -euo pipefail

TDLENS_TOOLS=$(realpath -m "${TDLENS_TOOLS:-$HOME/.cache/tdlens-tools}")
export PATH="$TDLENS_TOOLS/bin:$PATH"
[ -z "${TDLENS:-}" ] || TDLENS=$(realpath "$TDLENS")
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
