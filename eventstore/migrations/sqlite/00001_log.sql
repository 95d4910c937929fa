-- +goose Up
CREATE TABLE events (
    position        INTEGER PRIMARY KEY,
    type            TEXT    NOT NULL,
    occurred_at     INTEGER NOT NULL,
    recorded_at     INTEGER NOT NULL,
    data            TEXT    NOT NULL,
    idempotency_key TEXT,
    fingerprint     INTEGER,
    answer          TEXT,
    commit_id       INTEGER
);

CREATE UNIQUE INDEX events_idempotency_key ON events (idempotency_key) WHERE idempotency_key IS NOT NULL;

CREATE TABLE head (
    id               INTEGER PRIMARY KEY,
    position         INTEGER NOT NULL,
    recorded_at      INTEGER NOT NULL,
    commit_id        INTEGER NOT NULL,
    state_generation INTEGER NOT NULL,
    last_generation  INTEGER NOT NULL
);

INSERT INTO head VALUES (1, 0, 0, 0, 1, 0);

CREATE TABLE decision_state (
    generation INTEGER NOT NULL,
    name       TEXT    NOT NULL,
    value      TEXT    NOT NULL,
    PRIMARY KEY (generation, name)
) WITHOUT ROWID;

CREATE TABLE accounts (
    name  TEXT NOT NULL PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE secrets (
    name  TEXT NOT NULL PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;
