-- +goose Up
-- A topic that is made anew uses its offsets again, so a record is also known by its timestamp.
CREATE TABLE dead_letters (
    id               INTEGER PRIMARY KEY AUTOINCREMENT,
    stream           TEXT    NOT NULL,
    topic            TEXT    NOT NULL,
    record_partition INTEGER NOT NULL,
    record_offset    INTEGER NOT NULL,
    produced_at      INTEGER NOT NULL,
    record_key       BLOB    NOT NULL,
    record_value     BLOB    NOT NULL,
    reason           TEXT    NOT NULL,
    message          TEXT    NOT NULL,
    refused_at       INTEGER NOT NULL,
    UNIQUE (topic, record_partition, record_offset, produced_at)
);

CREATE TABLE relay_checkpoints (
    topic       TEXT    NOT NULL PRIMARY KEY,
    topic_id    TEXT    NOT NULL,
    position    INTEGER NOT NULL,
    recorded_at INTEGER NOT NULL
) WITHOUT ROWID;
