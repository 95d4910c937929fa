package servers

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/IBM/sarama"
	"github.com/ory/dockertest/v3"
)

// A KafkaServer is a test's handle on the broker that its test binary shares.
type KafkaServer struct {
	Brokers []string
	Fake    bool // The broker is kfake, not Apache Kafka.

	t        testing.TB
	instance instance // Nil for a broker that is not ours to stop.
}

// Kafka returns the shared broker. Name topics and groups with Name.
func Kafka(t testing.TB) *KafkaServer {
	t.Helper()
	server, err := sharedKafka()
	must(t, err)
	server.t = t
	return &server
}

var sharedKafka = sync.OnceValues(func() (KafkaServer, error) {
	switch given := os.Getenv("SHOPSTREAM_TEST_KAFKA"); {
	case given != "":
		return KafkaServer{Brokers: strings.Split(given, ",")}, nil
	case dockerEngine() != nil:
		return startKafkaContainer()
	case kafkaLibs() != "":
		broker, err := sharedJavaKafka()
		return broker.KafkaServer, err
	case strict():
		return KafkaServer{}, errors.New("no Kafka: set SHOPSTREAM_TEST_KAFKA=host:9092, start Docker, or " + getKafkaLibs)
	}
	return startFakeKafka(atExit)
})

// Name returns a topic or group name that no other test uses.
func (s *KafkaServer) Name(prefix string) string { return prefix + "-" + strings.ToLower(rand.Text()) }

// Stop shuts the broker down until Start or the end of the test. Every test in
// the binary loses it, so a test that calls Stop must not be parallel.
func (s *KafkaServer) Stop() {
	s.t.Helper()
	if s.instance == nil {
		must(s.t, missingError("this test restarts Kafka: unset SHOPSTREAM_TEST_KAFKA"))
	}
	s.t.Cleanup(s.Start)
	must(s.t, s.instance.stop())
}

// Start brings the broker back on the same port and data.
func (s *KafkaServer) Start() { s.t.Helper(); must(s.t, s.instance.start()) }

// kafkaSettings are those of a lone KRaft broker, however it is run.
var kafkaSettings = []string{
	"node.id=1",
	"process.roles=broker,controller",
	"controller.listener.names=CONTROLLER",
	"inter.broker.listener.name=INTERNAL",
	"listener.security.protocol.map=INTERNAL:PLAINTEXT,EXTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT,SECURE:SASL_SSL",
	"offsets.topic.replication.factor=1",
	"offsets.topic.num.partitions=1",
	"transaction.state.log.replication.factor=1",
	"transaction.state.log.min.isr=1",
	"transaction.state.log.num.partitions=1",
	"group.initial.rebalance.delay.ms=0",
	"group.min.session.timeout.ms=1000",
}

func startKafkaContainer() (KafkaServer, error) {
	p, err := reservePort(atExit)
	if err != nil {
		return KafkaServer{}, err
	}
	env := []string{
		"KAFKA_LISTENERS=EXTERNAL://:9092,CONTROLLER://localhost:9093,INTERNAL://localhost:9094",
		"KAFKA_ADVERTISED_LISTENERS=EXTERNAL://" + p.addr() + ",INTERNAL://localhost:9094",
		"KAFKA_CONTROLLER_QUORUM_VOTERS=1@localhost:9093",
	}
	for _, setting := range kafkaSettings {
		name, value, _ := strings.Cut(setting, "=")
		env = append(env, "KAFKA_"+strings.ToUpper(strings.ReplaceAll(name, ".", "_"))+"="+value)
	}
	options := dockertest.RunOptions{Repository: "apache/kafka", Tag: "4.1.1", Env: env}
	started, err := startContainer(atExit, options, "9092/tcp", p, kafkaAnswers(p))
	return KafkaServer{Brokers: []string{p.addr()}, instance: started}, err
}

func kafkaAnswers(p port) probe {
	return func(context.Context) error {
		config := sarama.NewConfig()
		config.Metadata.Retry.Max = 0
		client, err := sarama.NewClient([]string{p.addr()}, config)
		if err != nil {
			return err
		}
		defer client.Close()
		if len(client.Brokers()) == 0 {
			return errors.New("the broker has not joined its cluster")
		}
		return nil
	}
}
