package servers

import (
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

func startFakeKafka() (KafkaServer, error) {
	p, err := reservePort(atExit)
	if err != nil {
		return KafkaServer{}, err
	}
	dir, err := tempDir(atExit, "kfake")
	if err != nil {
		return KafkaServer{}, err
	}
	f := &fakeKafka{port: p, dir: dir}
	atExit(func() { _ = f.stop() })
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
