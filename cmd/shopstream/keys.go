package main

import (
	"context"
	"errors"
	"fmt"

	"shopstream/eventstore"
	"shopstream/internal/app"
)

type keysCommand struct {
	Name   eventstore.SecretName `arg:"" optional:"" enum:"admin,server,token," default:"" help:"Print only this key: admin or server. token names the secret that signs users' tokens, which is never shown."`
	Rotate bool                  `env:"-" help:"Replace the named key. Running servers follow within a second."`
}

func (c *keysCommand) Run(ctx context.Context, s *session) error {
	switch {
	case c.Rotate && c.Name == "":
		return wrongCall{errors.New("name what to rotate: admin, server or token")}
	case !c.Rotate && c.Name == eventstore.SigningKey:
		return wrongCall{errors.New("the token secret is never shown; it can only be rotated")}
	}
	// Keys may be wanted before the first start. That opens no shop, so its time zone is still free to choose.
	s.config.Create = true
	events, db, err := app.OpenLog(ctx, s.config)
	if err != nil {
		return err
	}
	defer db.Close()
	if c.Rotate {
		if err := events.Rotate(ctx, c.Name); err != nil {
			return err
		}
	}
	secrets, err := events.Secrets(ctx)
	if err != nil {
		return err
	}
	switch c.Name {
	case eventstore.AdminKey:
		fmt.Fprintln(s.stdout, secrets.AdminKey)
	case eventstore.ServerKey:
		fmt.Fprintln(s.stdout, secrets.ServerKey)
	case eventstore.SigningKey:
		fmt.Fprintln(s.stderr, "Every token issued so far is now void.")
	default:
		return s.printTable([][]string{{"admin", secrets.AdminKey}, {"server", secrets.ServerKey}})
	}
	return nil
}
