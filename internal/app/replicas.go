package app

import (
	"context"
	"errors"
	"fmt"

	"shopstream/internal/redisdb"
	"shopstream/internal/sqldb"
)

// openReplicas connects to neither: reads use the primaries while a replica is down.
func (a *App) openReplicas() (err error) {
	switch c := a.Config; {
	case c.ReadDB != "" && c.DB == "":
		return errors.New("--read-db names a replica of --db, which is not set")
	case c.ReadRedis != "" && c.Redis == "":
		return errors.New("--read-redis names a replica of --redis, which is not set")
	}
	if a.Config.ReadDB != "" {
		if a.replicaDB, err = sqldb.OpenMySQLReplica(a.Config.ReadDB); err != nil {
			return fmt.Errorf("--read-db: %w", err)
		}
		a.closeLater(a.replicaDB)
		a.dependOn("read-db", a.replicaDB.Ping)
	}
	if a.Config.ReadRedis != "" {
		if a.replicaRedis, err = redisdb.Open(a.Config.ReadRedis); err != nil {
			return fmt.Errorf("--read-redis: %w", err)
		}
		a.closeLater(a.replicaRedis)
		a.dependOn("read-redis", func(ctx context.Context) error { return a.replicaRedis.Ping(ctx).Err() })
	}
	return nil
}
