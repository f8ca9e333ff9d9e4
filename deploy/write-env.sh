#!/bin/sh
# Writes .env here, with new secrets, for its owner's eyes only. One that exists is kept.
set -eu

[ ! -e .env ] || exit 0

secret() {
    od -An -N24 -tx1 /dev/urandom | tr -d ' \n'
}

redis=$(secret) minio=$(secret) flower=$(secret) api_key=$(secret)
umask 077
cat > .env << END
# For docker compose and \`make cluster\`. docs/reference/settings.md lists what else may go here.

# Letters and digits only, as these go into addresses.
REDIS_PASSWORD=$redis
MINIO_PASSWORD=$minio
FLOWER_PASSWORD=$flower
VIEWCONE_API_KEY=$api_key

# All on 127.0.0.1.
REDIS_PORT=6379
MINIO_PORT=9000
FLOWER_PORT=5555
SERVE_PORT=8000

# In each worker.
VIEWCONE_PROCESSES=2

# \`. ./.env\` points a shell's \`viewcone\` at the cluster.
export VIEWCONE_STORE=s3://viewcone
export VIEWCONE_BROKER=redis://:\${REDIS_PASSWORD}@127.0.0.1:\${REDIS_PORT}/0
export AWS_ENDPOINT_URL=http://127.0.0.1:\${MINIO_PORT}
export AWS_ACCESS_KEY_ID=viewcone
export AWS_SECRET_ACCESS_KEY=\${MINIO_PASSWORD}
END
echo "Wrote .env, with new secrets." >&2
