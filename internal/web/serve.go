package web

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"
)

const (
	headerPatience   = 10 * time.Second
	bodyPatience     = 30 * time.Second
	writePatience    = 30 * time.Second
	idlePatience     = 2 * time.Minute
	shutdownPatience = 12 * time.Second
	maxHeaderBytes   = 32 << 10
)

// Serve answers requests until ctx ends. Then it ends the streams, and lets other requests finish.
func (api *API) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler:           api,
		ReadHeaderTimeout: headerPatience,
		// Streams lift these two, and set a deadline on each write instead.
		ReadTimeout:    bodyPatience,
		WriteTimeout:   bodyPatience + writePatience,
		IdleTimeout:    idlePatience,
		MaxHeaderBytes: maxHeaderBytes,
		ErrorLog:       slog.NewLogLogger(api.log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		api.close()
		return err
	case <-ctx.Done():
	}
	api.close()
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownPatience)
	defer cancel()
	err := server.Shutdown(grace)
	if errors.Is(err, context.DeadlineExceeded) {
		api.log.Warn("requests were still running at shutdown")
		return server.Close()
	}
	return err
}
