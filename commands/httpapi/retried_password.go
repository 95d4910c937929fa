package httpapi

import (
	"errors"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/internal/accounts"
	"shopstream/internal/web"
)

// checkRetriedPassword does for a password what the fingerprint, which leaves it out, does for other content. Without
// it, a reused Idempotency-Key would acknowledge a password that was never stored.
func checkRetriedPassword(call *web.Call, door *accounts.Door, user domain.UserID, password, hash string) error {
	if call.IdempotencyKey == "" {
		return nil
	}
	account, err := door.Account(call, user)
	if err == nil && account.PasswordHash != hash {
		_, err = door.ByPassword(call, account.LoginID, password)
	}
	if errors.Is(err, accounts.ErrWrongPassword) || errors.Is(err, domain.ErrAccountGone) {
		return commands.ErrKeyReused
	}
	return err
}
