package accounts

import (
	"context"
	"runtime"
	"sync"
	"time"

	"golang.org/x/crypto/bcrypt"
	"golang.org/x/sync/semaphore"

	"shopstream/domain"
)

const turnPatience = 5 * time.Second

// cores is the half of the machine that bcrypt may have, so that a rush of sign-ins leaves checkouts alone.
var cores = semaphore.NewWeighted(int64(max(1, runtime.GOMAXPROCS(0)/2)))

var errBusy = domain.Unavailable.Refuse("overloaded", "too many passwords are waiting to be checked; try again shortly")

func inTurn(ctx context.Context, work func() error) error {
	ctx, cancel := context.WithTimeout(ctx, turnPatience)
	defer cancel()
	if cores.Acquire(ctx, 1) != nil {
		return errBusy
	}
	defer cores.Release(1)
	return work()
}

// Hash prepares a password for storing.
func Hash(ctx context.Context, password string) (hash string, err error) {
	err = inTurn(ctx, func() error {
		hashed, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.DefaultCost)
		hash = string(hashed)
		return err
	})
	return hash, err
}

var decoyHash = sync.OnceValue(func() string {
	hash, _ := bcrypt.GenerateFromPassword(nil, bcrypt.DefaultCost)
	return string(hash)
})

// matches takes as long when there is no hash, so the time does not tell which login ids exist. Call it inTurn.
func matches(hash, password string) bool {
	exists := hash != ""
	if !exists {
		hash = decoyHash()
	}
	return bcrypt.CompareHashAndPassword([]byte(hash), []byte(password)) == nil && exists
}
