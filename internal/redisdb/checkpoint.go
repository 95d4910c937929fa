package redisdb

import (
	"context"
	"errors"

	"github.com/redis/go-redis/v9"

	"shopstream/domain"
)

// Position reads how far the projection has come whose checkpoint is the hash at key. It is zero if there is none.
func Position(ctx context.Context, client *redis.Client, key string) (domain.Position, error) {
	position, err := client.HGet(ctx, key, "position").Int64()
	if errors.Is(err, redis.Nil) {
		err = nil
	}
	return domain.Position(position), err
}
