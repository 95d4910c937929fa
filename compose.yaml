# The full set-up on one machine. Every port is on loopback.
#
#   docker compose up --wait                   one process with every role, on 8080
#   docker compose up --wait api-1 api-2       two API processes, on 8081 and 8082, and a worker
#   docker compose exec app shopstream keys    the keys, which the first start generates
#
# The time zone and currency are fixed when the shop is created: to choose them,
# set SHOPSTREAM_TIME_ZONE and SHOPSTREAM_CURRENCY before the first start.
name: shopstream

x-shopstream: &shopstream
  build: .
  restart: unless-stopped
  stop_grace_period: 30s
  environment:
    SHOPSTREAM_DB: mysql://shopstream:${MYSQL_PASSWORD:-shopstream}@mysql:3306/shopstream
    SHOPSTREAM_REDIS: redis://redis:6379/0
    SHOPSTREAM_KAFKA: kafka:19092
    SHOPSTREAM_LISTEN: 0.0.0.0:8080
    # These pass through only when they are set.
    SHOPSTREAM_TIME_ZONE:
    SHOPSTREAM_CURRENCY:
    SHOPSTREAM_ADMIN_KEY:
    SHOPSTREAM_SERVER_KEY:
  depends_on: &servers
    mysql: { condition: service_healthy }
    redis: { condition: service_healthy }
    kafka: { condition: service_healthy }

x-api: &api
  <<: *shopstream
  profiles: [scale]
  command: [serve, --roles, api]
  depends_on:
    <<: *servers
    worker: { condition: service_started }

services:
  # The image's own health check asks GET /readyz.
  app:
    <<: *shopstream
    ports: ["127.0.0.1:8080:8080"]

  api-1:
    <<: *api
    ports: ["127.0.0.1:8081:8080"]

  api-2:
    <<: *api
    ports: ["127.0.0.1:8082:8080"]

  worker:
    <<: *shopstream
    profiles: [scale]
    command: [serve, --roles, "project,schedule,kafka"]

  mysql:
    image: mysql:8.4
    restart: unless-stopped
    stop_grace_period: 1m
    command: [--innodb-buffer-pool-size=512M]
    environment:
      MYSQL_DATABASE: shopstream
      MYSQL_USER: shopstream
      MYSQL_PASSWORD: ${MYSQL_PASSWORD:-shopstream}
      MYSQL_RANDOM_ROOT_PASSWORD: "yes"
    ports: ["127.0.0.1:3306:3306"]
    volumes: [mysql:/var/lib/mysql]
    healthcheck:
      # Over TCP, because the server that runs during first set-up has only a socket.
      test: [CMD-SHELL, 'MYSQL_PWD="$$MYSQL_PASSWORD" mysql -h 127.0.0.1 -u shopstream -e "DO 1" shopstream']
      interval: 3s
      timeout: 5s
      start_period: 2m

  redis:
    image: redis:8
    restart: unless-stopped
    # Redis holds only what the database can refill, so it saves nothing.
    command: [redis-server, --save, ""]
    ports: ["127.0.0.1:6379:6379"]
    healthcheck:
      test: [CMD, redis-cli, -e, ping]
      interval: 3s
      timeout: 5s
      start_period: 30s

  kafka:
    image: apache/kafka:4.1.1
    restart: unless-stopped
    stop_grace_period: 1m
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INTERNAL://:19092,EXTERNAL://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INTERNAL://kafka:19092,EXTERNAL://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INTERNAL:PLAINTEXT,EXTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    ports: ["127.0.0.1:9092:9092"]
    volumes: [kafka:/var/lib/kafka/data]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-cluster.sh, cluster-id, --bootstrap-server, "localhost:19092"]
      interval: 10s
      timeout: 20s
      start_period: 2m

volumes:
  mysql:
  kafka:
