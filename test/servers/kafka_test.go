package servers

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/IBM/sarama"
	"github.com/stretchr/testify/require"
	"github.com/xdg-go/scram"
)

func TestKafkaKeepsRecordsAcrossARestart(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a broker")
	}
	checkKafkaRestart(t, Kafka(t))
}

func TestFakeKafkaKeepsRecordsAcrossARestart(t *testing.T) {
	fake, err := startFakeKafka(atExit)
	require.NoError(t, err)
	fake.t = t
	checkKafkaRestart(t, &fake)
}

func checkKafkaRestart(t *testing.T, k *KafkaServer) {
	topic := k.Name("restart")
	require.NoError(t, produce(k.Brokers, sarama.NewConfig(), topic))
	k.Stop()
	impatient := sarama.NewConfig()
	impatient.Metadata.Retry.Max = 0
	_, err := sarama.NewClient(k.Brokers, impatient)
	require.ErrorIs(t, err, sarama.ErrOutOfBrokers)
	k.Start()
	require.Equal(t, "viewed", string(firstRecord(t, k, topic).Value))
}

func TestConsoleProducerSendsKeyedLines(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a broker")
	}
	k := Kafka(t)
	topic := k.Name("console")
	k.ConsoleProduce(topic, strings.NewReader("7\t찻잔\n"), "parse.key=true")
	record := firstRecord(t, k, topic)
	require.Equal(t, []string{"7", "찻잔"}, []string{string(record.Key), string(record.Value)})
}

func TestSecureKafkaChecksPasswords(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a broker")
	}
	k := SecureKafka(t)
	topic := k.Name("secure")
	for mechanism, hash := range map[sarama.SASLMechanism]scram.HashGeneratorFcn{
		sarama.SASLTypePlaintext: nil, sarama.SASLTypeSCRAMSHA256: scram.SHA256, sarama.SASLTypeSCRAMSHA512: scram.SHA512,
	} {
		login := func(password string) *sarama.Config {
			config := sarama.NewConfig()
			config.Net.TLS.Enable, config.Net.TLS.Config = true, k.Certificates.ClientConfig()
			sasl := &config.Net.SASL
			sasl.Enable, sasl.Mechanism, sasl.User, sasl.Password = true, mechanism, k.User, password
			sasl.SCRAMClientGeneratorFunc = func() sarama.SCRAMClient { return &scramClient{hash: hash} }
			return config
		}
		require.NoError(t, produce(k.SecureBrokers, login(k.Password), topic), mechanism)
		wrong := login("wrong")
		wrong.Metadata.Retry.Max = 0
		_, err := sarama.NewClient(k.SecureBrokers, wrong)
		require.ErrorIs(t, err, sarama.ErrSASLAuthenticationFailed, mechanism)
	}
}

type scramClient struct {
	*scram.ClientConversation
	hash scram.HashGeneratorFcn
}

func (c *scramClient) Begin(user, password, authzID string) error {
	client, err := c.hash.NewClient(user, password, authzID)
	if err == nil {
		c.ClientConversation = client.NewConversation()
	}
	return err
}

func produce(brokers []string, config *sarama.Config, topic string) error {
	config.Producer.Return.Successes = true
	config.Metadata.Retry.Max, config.Producer.Retry.Max = 200, 200 // A new topic has no leader at first.
	producer, err := sarama.NewSyncProducer(brokers, config)
	if err != nil {
		return err
	}
	defer producer.Close()
	_, _, err = producer.SendMessage(&sarama.ProducerMessage{Topic: topic, Value: sarama.StringEncoder("viewed")})
	return err
}

func firstRecord(t *testing.T, k *KafkaServer, topic string) *sarama.ConsumerMessage {
	t.Helper()
	consumer, err := sarama.NewConsumer(k.Brokers, nil)
	require.NoError(t, err)
	defer consumer.Close()
	var partition sarama.PartitionConsumer
	require.NoError(t, await(func(context.Context) (err error) {
		partition, err = consumer.ConsumePartition(topic, 0, sarama.OffsetOldest)
		return err
	}, nil))
	defer partition.Close()
	select {
	case record := <-partition.Messages():
		return record
	case <-time.After(time.Minute):
		t.Fatal("no record")
		return nil
	}
}
