#!/bin/sh
exec mariadb --no-defaults --socket=/run/mysqld/mysqld.sock --user=root \
    --password="$(cat "$MARIADB_ROOT_PASSWORD_FILE")" --execute='SELECT 1'
