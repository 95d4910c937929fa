-- +goose NO TRANSACTION
-- +goose Up
-- MySQL commits each of these by itself, so each is safe to run again after a crash.
CREATE TABLE IF NOT EXISTS events (
    position        BIGINT         NOT NULL PRIMARY KEY,
    type            VARCHAR(64)    NOT NULL,
    occurred_at     BIGINT         NOT NULL,
    recorded_at     BIGINT         NOT NULL,
    data            MEDIUMTEXT     NOT NULL,
    idempotency_key VARBINARY(255) NULL,
    fingerprint     BIGINT         NULL,
    answer          MEDIUMTEXT     NULL,
    commit_id       BIGINT         NULL,
    UNIQUE KEY events_idempotency_key (idempotency_key)
) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin;

CREATE TABLE IF NOT EXISTS head (
    id               INT    NOT NULL PRIMARY KEY,
    position         BIGINT NOT NULL,
    recorded_at      BIGINT NOT NULL,
    commit_id        BIGINT NOT NULL,
    state_generation BIGINT NOT NULL,
    last_generation  BIGINT NOT NULL
);

INSERT IGNORE INTO head VALUES (1, 0, 0, 0, 1, 0);

CREATE TABLE IF NOT EXISTS decision_state (
    generation BIGINT          NOT NULL,
    name       VARBINARY(1100) NOT NULL,
    value      MEDIUMTEXT      NOT NULL,
    PRIMARY KEY (generation, name)
) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin;

CREATE TABLE IF NOT EXISTS accounts (
    name  VARBINARY(1100) NOT NULL PRIMARY KEY,
    value MEDIUMTEXT      NOT NULL
) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin;

CREATE TABLE IF NOT EXISTS secrets (
    name  VARCHAR(64)  NOT NULL PRIMARY KEY,
    value VARCHAR(255) NOT NULL
) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin;
