package app

import (
	"log/slog"
	"time"

	"shopstream/internal/web"
)

// Role is a part of the work, which a process may or may not take on.
type Role string

const (
	RoleAPI      Role = "api"
	RoleProject  Role = "project"
	RoleSchedule Role = "schedule"
	RoleKafka    Role = "kafka"
)

// AllRoles is what one server does by itself.
var AllRoles = []Role{RoleAPI, RoleProject, RoleSchedule, RoleKafka}

// Config says where a shop is and how to run it.
type Config struct {
	// DataDir holds the embedded database, unless DB names a MySQL one.
	DataDir string
	DB      string
	Redis   string
	Kafka   KafkaConfig
	// ReadDB and ReadRedis are replicas, which serve reads while they are fresh enough.
	ReadDB, ReadRedis string

	// Create opens a new shop if there is none. Otherwise that is ErrNoShop.
	Create bool
	// TimeZone and Currency are for a new shop. If given, an existing shop must have them too.
	TimeZone string
	Currency string

	// Keys that are given replace the generated ones, and are not stored.
	Keys web.Keys
	// NoSignUp closes POST /users.
	NoSignUp bool
	// CORSOrigins may call the API from a browser.
	CORSOrigins web.Origins
	// TrustedProxies are believed when they say whom they forward for.
	TrustedProxies []web.Proxy

	Version string
	Log     *slog.Logger
	// Clock, if set, replaces both the process's clock and the database's.
	Clock func() time.Time
}

func (c Config) logger() *slog.Logger {
	if c.Log == nil {
		return slog.Default()
	}
	return c.Log
}
