#!/usr/bin/env bash
# Runs a command beside a new PostgreSQL server, which listens only on a socket in a temporary
# folder. The tests find it in TEST_POSTGRES. Without PostgreSQL, the command runs alone.
set -euo pipefail

initdb="$(command -v initdb || printf '%s\n' /usr/lib/postgresql/*/bin/initdb | sort -V | tail -1)"
if [ -n "${TEST_POSTGRES:-}" ] || [ ! -x "$initdb" ]; then exec "$@"; fi

folder="$(mktemp -d /tmp/postgres.XXXXXX)" # A socket's path must be short.
as_owner=()
if [ "$(id -u)" = 0 ]; then # PostgreSQL refuses to run as root.
  chown nobody "$folder"
  as_owner=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
fi
postgres() { (cd "$folder" && ${as_owner[@]+"${as_owner[@]}"} "$(dirname "$initdb")/$1" -D data "${@:2}" > /dev/null); }
trap 'postgres pg_ctl stop -m immediate || true; rm -rf "$folder"' EXIT

postgres initdb --username=tests --auth=trust --encoding=UTF8 --locale=C --no-sync
postgres pg_ctl start --wait --log=log -o "-c listen_addresses= -c fsync=off -c jit=off -k $folder"
TEST_POSTGRES="host=$folder user=tests dbname=postgres" "$@"
