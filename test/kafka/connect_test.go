package kafka

import (
	"log/slog"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"shopstream/internal/app"
	"shopstream/internal/endpoint"
	"shopstream/test/servers"
	"shopstream/test/shoptest"
)

// logged keeps all that a shop logs, at every level.
type logged struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *logged) option(config *app.Config) {
	config.Log = slog.New(slog.NewTextHandler(l, &slog.HandlerOptions{Level: slog.LevelDebug}))
}

func (l *logged) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(line)
}

func (l *logged) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func (l *logged) await(t *testing.T, words string) {
	t.Helper()
	shoptest.Eventually(t, "the log says "+words, func() bool { return strings.Contains(l.String(), words) })
}

func awaitHealth(t *testing.T, shop *shoptest.Shop, down ...string) {
	t.Helper()
	shoptest.Eventually(t, "readiness says what is down", func() bool {
		return slices.Equal(down, shoptest.Data[app.Health](shop.Public.Get("/readyz")).Down)
	})
}

func TestAShopStartsWritesAndStopsWithoutKafka(t *testing.T) {
	t.Parallel()
	// It takes connections, and never answers.
	silent, err := net.Listen("tcp", servers.FreeAddr(t))
	require.NoError(t, err)
	defer silent.Close()
	for _, broker := range []string{servers.FreeAddr(t), silent.Addr().String()} {
		shop := shoptest.New(t, shoptest.Embedded)
		process := shop.Spawn("--kafka", broker)
		recordViews(shop, 2)
		require.Len(t, board(shop, day), 2)
		require.Equal(t, app.Health{Status: "degraded", Down: []string{"kafka"}}, shoptest.Data[app.Health](shop.Public.Get("/readyz")))
		require.Zero(t, process.Stop())
	}
}

func secureOutside(t *testing.T, mechanism string) *outside {
	o, secure := newOutside(t), servers.SecureKafka(t)
	o.KafkaServer = &secure.KafkaServer
	o.Config.Brokers, o.TLSFiles = secure.SecureBrokers, endpoint.TLSFiles{CA: secure.Certificates.CAFile}
	o.SASL, o.User, o.Password = mechanism, secure.User, secure.Password
	return o
}

func TestSASLOverTLS(t *testing.T) {
	t.Parallel()
	for _, mechanism := range []string{"plain", "scram-sha-256", "scram-sha-512"} {
		t.Run(mechanism, func(t *testing.T) {
			t.Parallel()
			o := secureOutside(t, mechanism)
			shop := shoptest.New(t, shoptest.Embedded, o.option).Start()
			o.send(o.CatalogTopic, view("a", 1))
			o.awaitRead(o.CatalogTopic)
			require.Equal(t, 3, o.requireRelayed(shop))
			awaitHealth(t, shop)
		})
	}
}

func TestARefusedLoginIsExplainedWithoutThePassword(t *testing.T) {
	t.Parallel()
	for cause, spoil := range map[string]func(*outside){
		"Authentication failed": func(o *outside) { o.Password = "wrong\a" + o.Password },
		"unknown authority":     func(o *outside) { o.TLSFiles, o.TLS = endpoint.TLSFiles{}, true },
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			o, log := secureOutside(t, "scram-sha-256"), &logged{}
			password := o.Password
			spoil(o)
			shop := shoptest.New(t, shoptest.Embedded, o.option, log.option).Start()
			log.await(t, cause)
			shoptest.Eventually(t, "status says why", func() bool { return strings.Contains(relayStatus(t, shop).Error, cause) })
			awaitHealth(t, shop, "kafka")
			require.NotContains(t, log.String()+relayStatus(t, shop).Error, password)
		})
	}
}

func TestBadSettingsAreRefusedBeforeAShopIsMade(t *testing.T) {
	t.Parallel()
	shop, broker := shoptest.New(t, shoptest.Embedded), servers.FreeAddr(t)
	for words, flags := range map[string][]string{
		"host:9092":   {"--kafka", "kafka://me:hunter2@" + broker},
		"go together": {"--kafka", broker, "--kafka-password", "hunter2"},
		"named twice": {"--kafka", broker, "--kafka-events-topic", "order-events"},
		"up to 180":   {"--kafka", broker, "--kafka-order-topic", "my orders"},
		"authority":   {"--kafka", broker, "--kafka-tls-ca", "missing.pem"},
	} {
		output := shop.CLI(append([]string{"serve", "--listen", servers.FreeAddr(t)}, flags...)...).Fails(1, words)
		require.NotContains(t, output.Stderr, "hunter2")
	}
	require.NoFileExists(t, shop.Config.DataDir+"/events.db")
}
