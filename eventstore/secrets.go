package eventstore

import (
	"context"
	"crypto/rand"

	"shopstream/internal/sqldb"
)

// Secrets are generated once for a shop, and shared by its processes through the database.
type Secrets struct {
	AdminKey  string
	ServerKey string
	// Signing signs tokens.
	Signing string
	// Hashing keys the fingerprints in the log, so it is never rotated.
	Hashing string
}

// SecretName picks a secret to rotate.
type SecretName string

const (
	AdminKey   SecretName = "admin"
	ServerKey  SecretName = "server"
	SigningKey SecretName = "token"
	hashingKey SecretName = "hashing"
)

// Secrets returns the shop's secrets, generating any that it lacks.
func (s *Store) Secrets(ctx context.Context) (Secrets, error) {
	var (
		secrets Secrets
		rows    []stateRow
	)
	if err := s.db.Select(ctx, &rows, "SELECT name, value FROM secrets"); err != nil {
		return secrets, err
	}
	missing := map[SecretName]*string{
		AdminKey: &secrets.AdminKey, ServerKey: &secrets.ServerKey, SigningKey: &secrets.Signing, hashingKey: &secrets.Hashing,
	}
	for _, row := range rows {
		if field, known := missing[SecretName(row.Name)]; known {
			*field = string(row.Value)
			delete(missing, SecretName(row.Name))
		}
	}
	if len(missing) == 0 {
		return secrets, nil
	}
	// Holding the head makes processes that start together take turns. The first one's values stay.
	held, err := s.Begin(ctx)
	if err != nil {
		return secrets, err
	}
	defer held.Release()
	for name := range missing {
		insert := held.tx.Dialect.Pick("INSERT IGNORE", "INSERT OR IGNORE") + " INTO secrets (name, value) VALUES (?, ?)"
		if err := held.tx.Exec(ctx, insert, name, newSecret(name)); err != nil {
			return secrets, err
		}
	}
	if err := held.tx.Commit(); err != nil {
		return secrets, err
	}
	return s.Secrets(ctx)
}

// Rotate replaces a secret.
func (s *Store) Rotate(ctx context.Context, name SecretName) error {
	return s.db.Write(ctx, func(tx sqldb.Tx) error {
		return tx.Exec(ctx, "UPDATE secrets SET value = ? WHERE name = ?", newSecret(name), name)
	})
}

// The prefix tells a person, or a secret scanner, what has leaked.
func newSecret(name SecretName) string { return "shopstream_" + string(name) + "_" + rand.Text() }
