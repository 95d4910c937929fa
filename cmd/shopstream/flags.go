package main

import (
	"io"
	"log/slog"
	"strings"

	"shopstream/commands"
	"shopstream/internal/app"
)

// shopFlags say which shop a command works on.
type shopFlags struct {
	DataDir  string `default:"./shopstream-data" placeholder:"DIR" help:"Folder of the embedded database (default ${default})."`
	DB       string `name:"db" placeholder:"URL" help:"Use MySQL instead: mysql://user:password@host:3306/name."`
	Redis    string `placeholder:"URL" help:"Redis for boards, streams and caches: redis://host:6379/0."`
	TimeZone string `placeholder:"ZONE" help:"The shop's time zone, set when it is created (default ${timeZone})."`
	Currency string `placeholder:"CODE" help:"The shop's currency, set when it is created (default ${currency})."`

	Kafka kafkaFlags `embed:"" group:"Kafka"`
}

func (f *shopFlags) check() error {
	f.Currency = strings.ToUpper(f.Currency)
	return commands.OpenShop{TimeZone: f.TimeZone, Currency: f.Currency}.Check()
}

func (f *shopFlags) config(log *slog.Logger) app.Config {
	return app.Config{
		DataDir: f.DataDir, DB: f.DB, Redis: f.Redis, TimeZone: f.TimeZone, Currency: f.Currency,
		Kafka: f.Kafka.config(), Version: buildVersion(), Log: log,
	}
}

type logFlags struct {
	LogLevel  slog.Level `default:"info" placeholder:"LEVEL" help:"debug, info, warn or error (default info)."`
	LogFormat string     `default:"text" enum:"text,json" help:"text or json."`
}

func (f logFlags) logger(to io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: f.LogLevel}
	if f.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(to, options))
	}
	return slog.New(slog.NewTextHandler(to, options))
}
