// Package conventional is the storage of the benchmarks' baseline: watermill-sql on MySQL, and a ZSET in Redis.
package conventional

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"time"

	"github.com/ThreeDotsLabs/watermill"
	wmsql "github.com/ThreeDotsLabs/watermill-sql/v4/pkg/sql"
	"github.com/ThreeDotsLabs/watermill/message"
	_ "github.com/go-sql-driver/mysql" // The driver.
	"github.com/jmoiron/sqlx"
	"github.com/redis/go-redis/v9"
)

const (
	// BoardKey is the one board.
	BoardKey = "baseline:ranking"
	topic    = "activity"
	poolSize = 64
)

// Event is a fact on its way to the board.
type Event struct {
	Type      string `json:"type"`
	ProductID int64  `json:"productId"`
	EventID   string `json:"eventId,omitempty"`
}

// The default JSON columns refuse interpolated parameters, which spare the baseline two round trips a statement.
var tables = []string{
	"watermill_activity (`offset` BIGINT AUTO_INCREMENT PRIMARY KEY, uuid VARCHAR(36) NOT NULL, created_at TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP, payload BLOB, metadata BLOB)",
	"brands (id BIGINT PRIMARY KEY, name VARCHAR(255) NOT NULL)",
	`products (id BIGINT PRIMARY KEY, sku VARCHAR(128) NOT NULL, name VARCHAR(255) NOT NULL, brand_id BIGINT NOT NULL,
		category VARCHAR(64) NOT NULL, price BIGINT NOT NULL, stock BIGINT NOT NULL, like_count BIGINT NOT NULL DEFAULT 0,
		INDEX (price), INDEX (like_count DESC), INDEX (brand_id), INDEX (brand_id, price), INDEX (brand_id, like_count DESC))`,
	"likes (customer VARCHAR(64), product_id BIGINT, PRIMARY KEY (customer, product_id))",
	"orders (id BIGINT AUTO_INCREMENT PRIMARY KEY, customer VARCHAR(64) NOT NULL, product_id BIGINT NOT NULL, quantity BIGINT NOT NULL, INDEX (customer))",
	"coupons (id BIGINT PRIMARY KEY, quantity BIGINT NOT NULL, issued BIGINT NOT NULL DEFAULT 0)",
	"user_coupons (id BIGINT AUTO_INCREMENT PRIMARY KEY, coupon_id BIGINT NOT NULL, customer VARCHAR(64) NOT NULL, UNIQUE (coupon_id, customer))",
	"product_metrics (product_id BIGINT PRIMARY KEY, events BIGINT NOT NULL)",
}

// Store is a database with the baseline's tables, and a Redis.
type Store struct {
	DB    *sqlx.DB
	Redis *redis.Client
}

// Open creates the tables that are missing.
func Open(databaseURL, redisURL string) (*Store, error) {
	address, err := url.Parse(databaseURL)
	if err != nil {
		return nil, err
	}
	options, err := redis.ParseURL(redisURL)
	if err != nil {
		return nil, err
	}
	options.PoolSize = poolSize
	db, err := sqlx.Open("mysql", fmt.Sprintf("%s@tcp(%s)%s?interpolateParams=true", address.User, address.Host, address.Path))
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(poolSize)
	db.SetMaxIdleConns(poolSize)
	for _, table := range tables {
		if _, err := db.Exec("CREATE TABLE IF NOT EXISTS " + table); err != nil {
			return nil, err
		}
	}
	return &Store{db, redis.NewClient(options)}, nil
}

// Executor is the pool, or a transaction that the events must commit with.
type Executor interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
}

type publishing struct {
	wmsql.ContextExecutor
	on Executor
}

func (p publishing) ExecContext(ctx context.Context, query string, args ...any) (wmsql.Result, error) {
	return p.on.ExecContext(ctx, query, args...)
}

// Publish appends events in one statement.
func (s *Store) Publish(on Executor, events ...Event) error {
	publisher, err := wmsql.NewPublisher(publishing{on: on}, wmsql.PublisherConfig{SchemaAdapter: wmsql.DefaultMySQLSchema{}}, nil)
	if err != nil {
		return err
	}
	messages := make([]*message.Message, len(events))
	for i, event := range events {
		payload, err := json.Marshal(event)
		if err != nil {
			return err
		}
		messages[i] = message.NewMessage(watermill.NewUUID(), payload)
	}
	return publisher.Publish(topic, messages...)
}

// Follow hands each event to a handler, from where its group last stopped, until ctx ends.
func (s *Store) Follow(ctx context.Context, group string, handle func(context.Context, Event) error) error {
	subscriber, err := wmsql.NewSubscriber(wmsql.BeginnerFromStdSQL(s.DB), wmsql.SubscriberConfig{
		ConsumerGroup: group, SchemaAdapter: wmsql.DefaultMySQLSchema{}, OffsetsAdapter: wmsql.DefaultMySQLOffsetsAdapter{},
		PollInterval: 50 * time.Millisecond, RetryInterval: 50 * time.Millisecond, InitializeSchema: true,
	}, nil)
	if err != nil {
		return err
	}
	defer subscriber.Close()
	messages, err := subscriber.Subscribe(ctx, topic)
	if err != nil {
		return err
	}
	for msg := range messages {
		var event Event
		if err := json.Unmarshal(msg.Payload, &event); err != nil {
			return err
		}
		if err := handle(ctx, event); err != nil {
			return err
		}
		msg.Ack()
	}
	return ctx.Err()
}

// Score makes one Redis call. Every event is worth a point, so that a board's sum counts its events.
func (s *Store) Score(ctx context.Context, event Event) error {
	return s.Redis.ZIncrBy(ctx, BoardKey, 1, strconv.FormatInt(event.ProductID, 10)).Err()
}

// Count makes one SQL write.
func (s *Store) Count(ctx context.Context, event Event) error {
	_, err := s.DB.ExecContext(ctx, "INSERT INTO product_metrics VALUES (?, 1) ON DUPLICATE KEY UPDATE events = events + 1", event.ProductID)
	return err
}

// Behind reports whether a group has events left to handle.
func (s *Store) Behind(group string) (behind bool, err error) {
	err = s.DB.Get(&behind, "SELECT COALESCE(MAX(`offset`), 0) > (SELECT COALESCE(MAX(offset_acked), 0) FROM watermill_offsets_activity WHERE consumer_group = ?) FROM watermill_activity", group)
	return behind, err
}
