# shellcheck shell=bash
# What the live scripts start with.

set -euo pipefail

# The programs that belong with these files, under their plain names: installed, or in the tree.
scripts=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
for folder in "${PECK_BIN:-}" "$scripts/../../../../libexec/peck" "$scripts/../../build/bin"; do
    if [[ -d $folder ]]; then
        PATH=$(realpath "$folder"):$PATH
        break
    fi
done

# usage TEXT: shows how the script is called, and ends it.
usage() {
    echo "usage: $(basename "$0") $1; see peck-live(7)" >&2
    exit 2
}

keys=()
[[ -z ${KEY:-} ]] || keys+=(--key "$KEY")
[[ -z ${ALLOW:-} ]] || keys+=(--allow "$ALLOW")
