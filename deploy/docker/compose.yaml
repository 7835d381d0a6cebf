# Lockstock and its servers on one machine. Run ./make-secrets, then: docker compose up --wait
name: lockstock

x-program: &program
  image: lockstock:0.3.0
  # The image is built here. A public one of that name would be a stranger's.
  pull_policy: never
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-server: &server
  <<: *program
  restart: unless-stopped
  # The drain takes up to 10 s, and longer if a database or the broker hangs.
  stop_grace_period: 30s
  healthcheck:
    test: [CMD, lockstock-is-ready]
    interval: 5s
    timeout: 3s
    # A server is not ready while it migrates its database, and `up --wait` must outlast that.
    start_period: 15m

# make-secrets names CALLERS in .env. It is a folder, since a file that is mounted alone, as a secret
# is, stays the old one when an editor replaces it.
x-callers: &callers ${CALLERS:-no-callers}:/run/callers:ro
x-tokens-file: &tokens-file ${CALLERS:+/run/callers/tokens}

services:
  order:
    <<: *server
    command: [lockstock-order]
    environment:
      LOCKSTOCK_ORDER_LISTEN: tcp://0.0.0.0:7401
      LOCKSTOCK_METRICS_LISTEN: http://0.0.0.0:7411
      LOCKSTOCK_STOCK_URL: tcp://stock:7402
      LOCKSTOCK_ORDER_DB_FILE: /run/secrets/order-db
      LOCKSTOCK_AMQP_URL_FILE: /run/secrets/amqp-url
      LOCKSTOCK_TOKEN_FILE: /run/secrets/token
      LOCKSTOCK_SHOP_TOKEN_FILE: /run/secrets/shop-token
      LOCKSTOCK_TOKENS_FILE: *tokens-file
    volumes: [*callers]
    secrets: [order-db, amqp-url, token, shop-token]
    depends_on: [mariadb, rabbitmq]

  stock:
    <<: *server
    command: [lockstock-stock]
    environment:
      LOCKSTOCK_STOCK_LISTEN: tcp://0.0.0.0:7402
      LOCKSTOCK_METRICS_LISTEN: http://0.0.0.0:7412
      LOCKSTOCK_STOCK_DB_FILE: /run/secrets/stock-db
      LOCKSTOCK_AMQP_URL_FILE: /run/secrets/amqp-url
      LOCKSTOCK_TOKEN_FILE: /run/secrets/token
      LOCKSTOCK_SHOP_TOKEN_FILE: /run/secrets/shop-token
      LOCKSTOCK_TOKENS_FILE: *tokens-file
    volumes: [*callers]
    secrets: [stock-db, amqp-url, token, shop-token]
    depends_on: [mariadb, rabbitmq]

  release-worker:
    <<: *server
    command: [lockstock-release-worker]
    environment:
      LOCKSTOCK_METRICS_LISTEN: http://0.0.0.0:7413
      LOCKSTOCK_ORDER_URL: tcp://order:7401
      LOCKSTOCK_STOCK_URL: tcp://stock:7402
      LOCKSTOCK_AMQP_URL_FILE: /run/secrets/amqp-url
      LOCKSTOCK_TOKEN_FILE: /run/secrets/token
    secrets: [amqp-url, token]
    depends_on: [order, stock]

  gateway:
    <<: *server
    command: [lockstock-gateway]
    environment:
      LOCKSTOCK_GATEWAY_LISTEN: http://0.0.0.0:7400
      LOCKSTOCK_METRICS_LISTEN: http://0.0.0.0:7410
      LOCKSTOCK_ORDER_URL: tcp://order:7401
      LOCKSTOCK_STOCK_URL: tcp://stock:7402
      LOCKSTOCK_TOKEN_FILE: /run/secrets/token
      LOCKSTOCK_SHOP_TOKEN_FILE: /run/secrets/shop-token
      LOCKSTOCK_TOKENS_FILE: *tokens-file
    volumes: [*callers]
    secrets: [token, shop-token]
    ports: ["127.0.0.1:7400:7400"]
    depends_on: [order, stock]

  # Put your receiver's URL in secrets/webhook-url, then: docker compose --profile webhook up --wait
  webhook:
    <<: *server
    profiles: [webhook]
    command: [lockstock-webhook]
    environment:
      LOCKSTOCK_METRICS_LISTEN: http://0.0.0.0:7414
      LOCKSTOCK_ORDER_URL: tcp://order:7401
      LOCKSTOCK_STOCK_URL: tcp://stock:7402
      LOCKSTOCK_TOKEN_FILE: /run/secrets/token
      LOCKSTOCK_WEBHOOK_URL_FILE: /run/secrets/webhook-url
      LOCKSTOCK_WEBHOOK_SECRET_FILE: /run/secrets/webhook-secret
    secrets: [token, webhook-url, webhook-secret]
    depends_on: [order, stock]

  # docker compose run --rm cli stock count MUG 10
  cli:
    <<: *program
    profiles: [cli]
    entrypoint: [lockstock]
    # An export waits here until it is whole.
    tmpfs: [/tmp]
    environment:
      LOCKSTOCK_ORDER_URL: tcp://order:7401
      LOCKSTOCK_STOCK_URL: tcp://stock:7402
      LOCKSTOCK_AMQP_URL_FILE: /run/secrets/amqp-url
      LOCKSTOCK_TOKEN_FILE: /run/secrets/token
    secrets: [amqp-url, token]

  mariadb:
    image: mariadb:10.11
    restart: unless-stopped
    command: [--innodb-flush-log-at-trx-commit=1, --innodb-buffer-pool-size=1G]
    environment:
      MARIADB_ROOT_PASSWORD_FILE: /run/secrets/mariadb-root
    secrets:
      - mariadb-root
      - {source: mariadb-accounts, target: /docker-entrypoint-initdb.d/accounts.sql}
    volumes: ["mariadb:/var/lib/mysql"]
    healthcheck:
      test: [CMD, healthcheck.sh, --connect, --innodb_initialized]
      interval: 5s
      start_period: 2m

  rabbitmq:
    image: rabbitmq:4.2
    restart: unless-stopped
    # RabbitMQ files its data under its host's name.
    hostname: rabbitmq
    secrets:
      - {source: rabbitmq-account, target: /etc/rabbitmq/conf.d/20-account.conf}
    volumes: ["rabbitmq:/var/lib/rabbitmq"]
    healthcheck:
      # rabbitmq-diagnostics would start a whole Erlang each time.
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/5672"]
      interval: 5s
      start_period: 2m

volumes:
  mariadb:
  no-callers:
  rabbitmq:

secrets:
  amqp-url: {file: secrets/amqp-url}
  mariadb-accounts: {file: secrets/mariadb-accounts}
  mariadb-root: {file: secrets/mariadb-root}
  order-db: {file: secrets/order-db}
  rabbitmq-account: {file: secrets/rabbitmq-account}
  shop-token: {file: secrets/shop-token}
  stock-db: {file: secrets/stock-db}
  token: {file: secrets/token}
  webhook-secret: {file: secrets/webhook-secret}
  webhook-url: {file: secrets/webhook-url}
