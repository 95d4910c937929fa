// Package redisdb opens Redis with settings under which a write is never sent twice, and an outage costs no waiting.
package redisdb

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"shopstream/internal/endpoint"
)

const (
	patience = time.Second
	shopKey  = "shopstream:shop"
)

var (
	// ErrOtherShop protects another shop's keys.
	ErrOtherShop = errors.New("this Redis database belongs to another shop: give each shop its own, as in redis://host:6379/1")
	errCluster   = errors.New("a Redis Cluster cannot run scripts over shopstream's keys: use a single Redis or Sentinel")
	errAddress   = errors.New("a Redis address looks like redis://:password@host:6379/0, with special characters percent-encoded")
)

// Open takes redis:// or rediss://. With ?master_name=NAME the host, and each &addr=, is a Sentinel.
// It does not connect: the shop works while Redis is down.
func Open(address string) (*redis.Client, error) {
	parsed, files, ok := endpoint.Parse(address)
	if !ok {
		return nil, errAddress
	}
	secure, err := files.Config()
	if err != nil {
		return nil, err
	}
	if parsed.Scheme != "rediss" && files.Given() {
		return nil, errors.New("a Redis address with TLS files starts with rediss://")
	}
	client, err := newClient(parsed, secure)
	if err != nil && parsed.Query().Has("password") {
		// What follows a bare & in it would be shown as an unknown option.
		return nil, errAddress
	} else if err != nil {
		return nil, fmt.Errorf("the Redis address: %w", err)
	}
	client.AddHook(&breaker{})
	return client, nil
}

// A call is never retried by the client, which cannot know whether the first one ran.
func newClient(address *url.URL, secure *tls.Config) (*redis.Client, error) {
	if address.Query().Has("master_name") {
		options, err := redis.ParseFailoverURL(address.String())
		if err != nil {
			return nil, err
		}
		options.TLSConfig = replaceTLS(options.TLSConfig, secure)
		options.MaxRetries, options.DialerRetries, options.ContextTimeoutEnabled = -1, 1, true
		options.DialTimeout, options.ReadTimeout, options.WriteTimeout = patience, patience, patience
		return redis.NewFailoverClient(options), nil
	}
	options, err := redis.ParseURL(address.String())
	if err != nil {
		return nil, err
	}
	options.TLSConfig = replaceTLS(options.TLSConfig, secure)
	options.MaxRetries, options.DialerRetries, options.ContextTimeoutEnabled = -1, 1, true
	options.DialTimeout, options.ReadTimeout, options.WriteTimeout = patience, patience, patience
	return redis.NewClient(options), nil
}

// The parser's own settings would expect the first Sentinel's name of every server behind it.
func replaceTLS(parsed, secure *tls.Config) *tls.Config {
	if parsed == nil {
		return nil
	}
	secure.InsecureSkipVerify = parsed.InsecureSkipVerify
	return secure
}

// Claim marks an unused database as the shop's, and refuses one that is another's. Call it before writing keys anew.
func Claim(ctx context.Context, client *redis.Client, shopID string) error {
	info, err := client.Info(ctx, "cluster").Result()
	if err == nil && strings.Contains(info, "cluster_enabled:1") {
		return errCluster
	}
	owner, err := client.SetArgs(ctx, shopKey, shopID, redis.SetArgs{Mode: "NX", Get: true}).Result()
	switch {
	case errors.Is(err, redis.Nil):
		return nil
	case err == nil && owner != shopID:
		return ErrOtherShop
	}
	return err
}

// IsMisconfigured reports an error that waiting will not cure.
func IsMisconfigured(err error) bool {
	return errors.Is(err, ErrOtherShop) || errors.Is(err, errCluster) || redis.IsAuthError(err)
}

// The client's own log would print each failed dial to standard error; those who call it report what matters.
type debugLog struct{}

func (debugLog) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, fmt.Sprintf(format, args...))
}

func init() { redis.SetLogger(debugLog{}) }
