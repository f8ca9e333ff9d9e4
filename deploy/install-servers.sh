#!/bin/sh
# Installs whichever of Redis, MinIO, docker-compose and geckodriver is not on PATH into
# .servers/, from conda-forge. Failing to is no error: the tests that need them say so themselves.
set -eu

prefix="$(cd "$(dirname "$0")/.." && pwd)/.servers"
packages=""
missing=""

for entry in redis-server:redis-server minio:minio-server docker-compose:docker-compose \
    geckodriver:geckodriver; do
    program=${entry%:*}
    command -v "$program" > /dev/null && continue
    packages="$packages ${entry#*:}"
    [ -x "$prefix/bin/$program" ] || missing="$missing $program"
done
[ -n "$missing" ] || exit 0

if ! installer=$(command -v micromamba || command -v conda); then
    echo "Not found:$missing. Put them on PATH, or install micromamba or conda." >&2
    exit 0
fi

echo "Installing$packages into .servers/" >&2
# shellcheck disable=SC2086 # a word for each package
"$installer" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    $packages || echo "Could not install:$missing." >&2
