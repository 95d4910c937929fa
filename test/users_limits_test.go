package test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/bcrypt"

	"shopstream/commands"
	"shopstream/internal/app"
	"shopstream/internal/web"
	"shopstream/test/shoptest"
)

func behindProxy(cidr string) shoptest.Option {
	var proxy web.Proxy
	if err := proxy.UnmarshalText([]byte(cidr)); err != nil {
		panic(err)
	}
	return func(config *app.Config) { config.TrustedProxies = append(config.TrustedProxies, proxy) }
}

func forwardedFor(client shoptest.Client, addresses string) shoptest.Client {
	return client.With("X-Forwarded-For", addresses)
}

func TestWrongPasswordsAreLimited(t *testing.T) {
	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		clock := shoptest.NewClock("2027-01-02T12:00:00+09:00")
		shop := shoptest.New(t, setup, clock.Option, behindProxy("127.0.0.1")).Start()
		kim := forwardedFor(signedUpUser(shop, "kim01"), "203.0.113.1")

		// A page's first requests arrive together, and are no failures.
		replies := make([]*shoptest.Reply, 40)
		var page sync.WaitGroup
		for i := range replies {
			page.Go(func() { replies[i] = kim.Get("users/me") })
		}
		page.Wait()
		for _, reply := range replies {
			reply.OK()
		}

		for i := range 10 {
			withPassword(kim, "KIM01", fmt.Sprint("wrong-", i)).Get("users/me").Is(401)
		}
		// Past the limit, the right password must look like any other.
		require.Equal(t, "60", kim.Get("users/me").Refused(429, "rate-limited").Header.Get("Retry-After"))
		forwardedFor(kim, "203.0.113.2").Get("users/me").OK()
		withPassword(forwardedFor(shop.Server, "203.0.113.1"), "kim01", firstPassword).Get("users/me").OK()
		clock.Advance(time.Minute)
		kim.Get("users/me").OK()
	})
}

func TestSignUpsAreLimitedByAddress(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		for range 60 {
			shop.Public.Post("users", signUpForm("")).Is(400)
		}
		shop.Public.Post("users", signUpForm("kim01")).Refused(429, "rate-limited", "sign-ups")
		shop.Public.Bearer(userToken(shop.Customer("ann"), nil)).Post("users", signUpForm("kim01")).Is(429)
		shop.Server.Post("users", signUpForm("kim01")).Is(201)
	}, atNoon())
}

func TestSpreadGuessesAreLimitedByAddressAndByLogin(t *testing.T) {
	t.Parallel()
	shop := shoptest.New(t, shoptest.Embedded, atNoon(), behindProxy("127.0.0.1")).Start()
	// The cheapest bcrypt keeps 160 guesses quick.
	hash, err := bcrypt.GenerateFromPassword([]byte(firstPassword), bcrypt.MinCost)
	require.NoError(t, err)
	for i := range 8 {
		_, err := commands.Run(t.Context(), shop.App.Writer, "", commands.SignUp{
			LoginID: fmt.Sprint("user", i), Name: "Kim", BirthDate: "19900101", Email: "kim@example.com",
			Password: firstPassword, PasswordHash: string(hash),
		})
		require.NoError(t, err)
	}
	home := forwardedFor(shop.Public, "203.0.113.1")
	signedIn := withPassword(home, "user0", firstPassword)
	signedIn.Get("users/me").OK()

	for i := range 100 {
		withPassword(forwardedFor(shop.Public, fmt.Sprint("198.51.100.", i)), "user0", "wrong").Get("users/me").Is(401)
	}
	forwardedFor(signedIn, "203.0.113.2").Get("users/me").Refused(429, "rate-limited", "is 100 in")
	for i := range 60 {
		withPassword(home, fmt.Sprint("user", 1+i%6), "wrong").Get("users/me").Is(401)
	}
	withPassword(home, "user7", firstPassword).Get("users/me").Refused(429, "rate-limited", "is 60 in")
	signedIn.Get("users/me").OK()
}

func TestOnlyTrustedProxiesAreBelieved(t *testing.T) {
	t.Parallel()
	// Each case uses up one visitor's views, and then asks whether each other header is that visitor too.
	for name, c := range map[string]struct {
		options     []shoptest.Option
		same, other []string
	}{
		"no proxy":      {same: []string{"203.0.113.2", ""}},
		"another proxy": {options: []shoptest.Option{behindProxy("10.0.0.0/8")}, same: []string{"203.0.113.2"}},
		"two proxies": {
			options: []shoptest.Option{behindProxy("127.0.0.1"), behindProxy("10.0.0.0/8")},
			same:    []string{"198.51.100.7, 203.0.113.1", "203.0.113.1, 10.1.2.3"},
			other:   []string{"203.0.113.2", "203.0.113.1, 192.168.0.1"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			shop := shoptest.New(t, shoptest.Embedded, append(c.options, atNoon())...).Start()
			shop.Server.Post("events", `{"events":[{"type":"view","productId":1}]}`).OK()
			view := func(from string) *shoptest.Reply {
				return forwardedFor(shop.Public, from).Post("products/1/views", nil)
			}
			for range 60 {
				view("203.0.113.1").OK()
			}
			for _, from := range c.same {
				view(from).Is(429)
			}
			for _, from := range c.other {
				view(from).OK()
			}
		})
	}
}
