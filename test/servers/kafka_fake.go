package servers

import (
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
)

// A fakeKafka speaks Kafka's protocol from this process, so that a machine
// with only Go still runs most Kafka tests.
type fakeKafka struct {
	port    port
	dir     string
	cluster *kfake.Cluster
}

// FakeKafka starts kfake for this test alone. It restarts in an instant, and no other test notices.
func FakeKafka(t testing.TB) *KafkaServer {
	t.Helper()
	server, err := startFakeKafka(t.Cleanup)
	must(t, err)
	server.t = t
	return &server
}

func startFakeKafka(life lifetime) (KafkaServer, error) {
	p, err := reservePort(life)
	if err != nil {
		return KafkaServer{}, err
	}
	dir, err := tempDir(life, "kfake")
	if err != nil {
		return KafkaServer{}, err
	}
	f := &fakeKafka{port: p, dir: dir}
	life(func() { _ = f.stop() })
	return KafkaServer{Brokers: []string{p.addr()}, Fake: true, instance: f}, f.start()
}

func (f *fakeKafka) start() (err error) {
	if f.cluster == nil {
		f.cluster, err = kfake.NewCluster(
			kfake.Ports(int(f.port)),
			kfake.DataDir(f.dir),
			kfake.AllowAutoTopicCreation(),
			kfake.DefaultNumPartitions(1),
			kfake.GroupMinSessionTimeout(time.Second),
		)
	}
	return err
}

func (f *fakeKafka) stop() error {
	if f.cluster != nil {
		f.cluster.Close()
		f.cluster = nil
	}
	return nil
}

func (f *fakeKafka) kill() error { return f.stop() }
