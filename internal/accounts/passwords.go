package accounts

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"strings"
	"time"

	"github.com/maypok86/otter/v2"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/internal/web"
)

// Wrong passwords a minute. One address cannot reach the limit of a login id, and so cannot lock its owner out.
const (
	failuresPerAttempter = 10
	failuresPerAddress   = 60
	failuresPerLogin     = 100
)

const wrongPasswords = "wrong passwords"

// ErrWrongPassword does not tell which of the two is wrong.
var ErrWrongPassword = domain.Unauthorized.Refuse("bad-credentials", "the login id or the password is wrong")

// attempter is one address trying one login id. A caller with a key has no address, and no limits.
type attempter struct {
	address web.Visitor
	loginID string
	trusted bool
}

// attempt holds its password only as a keyed hash.
type attempt struct {
	attempter
	password [sha256.Size]byte
}

// passwords remembers the attempts that were right, and counts those that were wrong.
type passwords struct {
	key         []byte
	proven      *otter.Cache[attempt, commands.Identity]
	byAttempter *web.Limiter[attempter]
	byAddress   *web.Limiter[web.Visitor]
	byLogin     *web.Limiter[string]
}

func newPasswords(api *web.API) passwords {
	return passwords{
		key: []byte(rand.Text()), proven: newCache[attempt, commands.Identity](),
		byAttempter: web.NewLimiter[attempter](api, failuresPerAttempter, time.Minute),
		byAddress:   web.NewLimiter[web.Visitor](api, failuresPerAddress, time.Minute),
		byLogin:     web.NewLimiter[string](api, failuresPerLogin, time.Minute),
	}
}

func (p *passwords) attempt(call *web.Call, loginID, password string) attempt {
	try := attempt{attempter: attempter{loginID: strings.ToLower(loginID), trusted: call.Caller.Trusted()}}
	if !try.trusted {
		try.address = call.Address()
	}
	hasher := hmac.New(sha256.New, p.key)
	hasher.Write([]byte(password))
	hasher.Sum(try.password[:0])
	return try
}

// ByPassword finds the user with this login id and password, or returns ErrWrongPassword.
func (d *Door) ByPassword(call *web.Call, loginID, password string) (commands.Identity, error) {
	if domain.CheckLoginID("", loginID) != nil {
		return commands.Identity{}, ErrWrongPassword
	}
	try := d.passwords.attempt(call, loginID, password)
	// The limit comes first, or one who is past it could go on guessing against what is remembered.
	if err := d.passwords.byAttempter.Check(call, try.attempter, wrongPasswords); err != nil {
		return commands.Identity{}, err
	}
	if who, seen := d.passwords.proven.GetIfPresent(try); seen {
		if err := d.confirm(call, who); !errors.Is(err, errRevoked) && !errors.Is(err, domain.ErrAccountGone) {
			return who, err
		}
		// The same password may have been set again, or the login id taken again.
		d.passwords.proven.Invalidate(try)
	}
	// Equal attempts share one check, so it outlives the caller who began it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(call.Context), 2*turnPatience)
	defer cancel()
	return d.passwords.proven.Get(ctx, try, otter.LoaderFunc[attempt, commands.Identity](
		func(ctx context.Context, try attempt) (commands.Identity, error) {
			return d.prove(ctx, call, try.attempter, password)
		}))
}

func (d *Door) prove(ctx context.Context, call *web.Call, by attempter, password string) (who commands.Identity, err error) {
	p := &d.passwords
	withinLimits := func() error {
		if by.trusted {
			return nil
		}
		return cmp.Or(p.byAddress.Check(call, by.address, wrongPasswords), p.byLogin.Check(call, by.loginID, wrongPasswords))
	}
	if !by.trusted {
		// It counts as wrong until it is shown to be right, even if an outage keeps it from being checked: it has
		// already been tried against what is remembered.
		if err := cmp.Or(p.byAttempter.Take(call, by, wrongPasswords), withinLimits()); err != nil {
			return who, err
		}
	}
	err = inTurn(ctx, func() error {
		// Those who were ahead in the queue may have used the limits up.
		if err := withinLimits(); err != nil {
			return err
		}
		who, err = d.compare(ctx, by.loginID, password)
		if errors.Is(err, ErrWrongPassword) && !by.trusted {
			_, _ = p.byAddress.Take(call, by.address, wrongPasswords), p.byLogin.Take(call, by.loginID, wrongPasswords)
		}
		return err
	})
	if err == nil {
		p.byAttempter.GiveBack(by)
	}
	return who, err
}

func (a *Accounts) compare(ctx context.Context, loginID, password string) (commands.Identity, error) {
	state := a.tail.Store().State(ctx)
	user, _ := domain.Logins.Get(state, loginID)
	account, err := a.Account(ctx, user)
	if errors.Is(err, domain.ErrAccountGone) {
		err = nil
	}
	if err := cmp.Or(state.Err(), err); err != nil {
		return commands.Identity{}, err
	}
	if !matches(account.PasswordHash, password) {
		return commands.Identity{}, ErrWrongPassword
	}
	return commands.Identity{UserID: user, Stamp: account.Stamp}, nil
}
