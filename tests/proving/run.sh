#!/usr/bin/env bash
# Installs the servers and libraries of the proving ground, under target/ or from Debian, and runs it.
set -euo pipefail
cd "$(dirname "$0")/../.."

tools=$PWD/target/proving
drivers=tests/proving/drivers
# shellcheck source=.ci/common.sh
. .ci/common.sh

need python3:python3-venv npm:npm javac:default-jdk-headless go:golang-go
# None of these starts a service.
debian=(
    mariadb-server-core libsqlite3-dev lib{jetty9,mariadb,postgresql-jdbc,servlet-api,xerial-sqlite-jdbc}-java
    golang-github-{go-sql-driver-mysql,lib-pq}-dev
)
dpkg --status "${debian[@]}" >/dev/null 2>&1 || install_packages --no-install-recommends "${debian[@]}"

mkdir -p "$tools"
[ -d "$tools/postgres" ] || micromamba create --quiet --yes --prefix "$tools/postgres" --channel conda-forge postgresql
# Only the programs of the kind `filter` need it.
[[ -d $tools/mongo || " $* " == *" filter "* ]] ||
    micromamba create --quiet --yes --prefix "$tools/mongo" --channel conda-forge mongodb
[ -x "$tools/python/bin/pip" ] || python3 -m venv "$tools/python"
"$tools/python/bin/pip" install --quiet --disable-pip-version-check --requirement $drivers/requirements.txt
if ! cmp --silent $drivers/package.json "$tools/installed.json"; then
    cp $drivers/{package.json,schema.prisma} "$tools"
    npm install --silent --ignore-scripts --prefix "$tools"
    (cd "$tools" && CHECKPOINT_DISABLE=1 npx prisma generate >/dev/null)
    cp "$tools/package.json" "$tools/installed.json"
fi

PATH=$tools/postgres/bin:$tools/mongo/bin:$PATH:/usr/sbin NODE_PATH=$tools/node_modules CARGO_TARGET_DIR=$tools/rust \
    "$tools/python/bin/python" -B tests/proving/ground.py "$@"
