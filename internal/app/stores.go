package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/redis/go-redis/v9"

	"shopstream/commands"
	"shopstream/eventstore"
	"shopstream/internal/kafkaconn"
	"shopstream/internal/rediscache"
	"shopstream/internal/redisdb"
	"shopstream/internal/sqldb"
	"shopstream/projections"
)

const (
	logFile  = "events.db"
	readFile = "read-models.db"
)

// optionalServers are nil unless the Config names them.
type optionalServers struct {
	kafka        *kafkaconn.Cluster
	replicaDB    *sqldb.DB
	replicaRedis *redis.Client
}

// ErrNoShop is returned when there is no shop and Config.Create is not set.
var ErrNoShop = errors.New("there is no shop here yet")

func (c Config) noShop() error {
	place := "the database"
	if c.DB == "" {
		place = c.DataDir
	}
	return fmt.Errorf("%w (looked in %s): create one with serve or import, or name another with --data-dir or --db", ErrNoShop, place)
}

// OpenLog opens the event store alone, for work that needs no shop in it. The caller closes the database.
func OpenLog(ctx context.Context, config Config) (*eventstore.Store, *sqldb.DB, error) {
	var (
		db  *sqldb.DB
		err error
	)
	if path := filepath.Join(config.DataDir, logFile); config.DB != "" {
		db, err = sqldb.OpenMySQL(ctx, config.DB)
	} else if _, missing := os.Stat(path); errors.Is(missing, os.ErrNotExist) && !config.Create {
		err = config.noShop()
	} else {
		db, err = sqldb.OpenSQLite(ctx, path, sqldb.SurvivesPowerLoss)
	}
	if err != nil {
		return nil, nil, err
	}
	events, err := eventstore.Open(ctx, db)
	if err != nil {
		return nil, nil, errors.Join(err, db.Close())
	}
	events.Clock = config.Clock
	return events, db, nil
}

func (a *App) openLog(ctx context.Context) (err error) {
	// A mistyped setting must not leave a half-made shop behind.
	if err := (commands.OpenShop{TimeZone: a.Config.TimeZone, Currency: a.Config.Currency}).Check(); err != nil {
		return err
	}
	if a.Config.Redis != "" {
		if a.Redis, err = redisdb.Open(a.Config.Redis); err != nil {
			return err
		}
		a.closeLater(a.Redis)
	}
	if a.kafka, err = a.Config.Kafka.cluster(); err != nil {
		return err
	}
	if err := a.openReplicas(); err != nil {
		return err
	}
	if a.Events, a.LogDB, err = OpenLog(ctx, a.Config); err == nil {
		a.closeLater(a.LogDB)
	}
	return err
}

func (a *App) openReadSide(ctx context.Context) (err error) {
	// A second file, so that the log and the read models never wait for each other's lock.
	if a.ModelDB = a.LogDB; a.Config.DB == "" {
		if a.ModelDB, err = sqldb.OpenSQLite(ctx, filepath.Join(a.Config.DataDir, readFile), sqldb.SurvivesCrash); err != nil {
			return err
		}
		a.closeLater(a.ModelDB)
	}
	a.Models = projections.NewStore(a.ModelDB, a.Tail, a.Log)
	a.Models.UseReplica(a.replicaDB)
	a.Cache = rediscache.New(a.Redis, a.Models, a.Events, a.Shop().ID)
	if a.Redis == nil {
		return nil
	}
	a.dependOn("redis", func(ctx context.Context) error { return a.Redis.Ping(ctx).Err() })
	// Redis being down is no reason not to start.
	if err := redisdb.Claim(ctx, a.Redis, a.Shop().ID); redisdb.IsMisconfigured(err) {
		return fmt.Errorf("--redis: %w", err)
	}
	return nil
}
