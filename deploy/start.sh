#!/bin/sh
# Brings Sandık up behind HTTPS. Run it again, with no arguments, after an update or a change to .env.
set -eu
cd "$(dirname "$0")"

usage() {
    echo "Usage: $0 DOMAIN [postgres], where DOMAIN is a bare name such as count.example.org" >&2
    exit 2
}

if [ ! -f .env ]; then
    case "${1:-}" in "" | *[!A-Za-z0-9.-]*) usage ;; esac
    case "${2:-}" in "" | postgres) ;; *) usage ;; esac
    umask 077
    echo "SANDIK_DOMAIN=$1" >.env
    if [ "${2:-}" = postgres ]; then
        password=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')
        cat >>.env <<END
COMPOSE_PROFILES=postgres
POSTGRES_PASSWORD=$password
SANDIK_DATABASE=postgresql://sandik:$password@postgres/sandik
SANDIK_WORKERS=$((($(nproc) + 1) / 2))
END
    fi
elif [ $# -gt 0 ]; then
    echo "The settings are in $PWD/.env by now. Edit that file, and run $0 with no arguments." >&2
    exit 2
fi

docker compose up --build --detach --wait

# The token of the first start went to the container's log. This replaces it with one that only you see.
if [ ! -f .admin-made ]; then
    docker compose exec -T sandik sandik admin
    touch .admin-made
fi
