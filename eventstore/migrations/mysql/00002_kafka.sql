-- +goose NO TRANSACTION
-- +goose Up
-- A topic that is made anew uses its offsets again, so a record is also known by its timestamp.
CREATE TABLE IF NOT EXISTS dead_letters (
    id               BIGINT       NOT NULL AUTO_INCREMENT PRIMARY KEY,
    stream           VARCHAR(16)  NOT NULL,
    topic            VARCHAR(249) NOT NULL,
    record_partition BIGINT       NOT NULL,
    record_offset    BIGINT       NOT NULL,
    produced_at      BIGINT       NOT NULL,
    record_key       MEDIUMBLOB   NOT NULL,
    record_value     MEDIUMBLOB   NOT NULL,
    reason           VARCHAR(64)  NOT NULL,
    message          TEXT         NOT NULL,
    refused_at       BIGINT       NOT NULL,
    UNIQUE KEY dead_letters_record (topic, record_partition, record_offset, produced_at)
) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin;

CREATE TABLE IF NOT EXISTS relay_checkpoints (
    topic       VARCHAR(249) NOT NULL PRIMARY KEY,
    topic_id    VARCHAR(64)  NOT NULL,
    position    BIGINT       NOT NULL,
    recorded_at BIGINT       NOT NULL
) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin;
