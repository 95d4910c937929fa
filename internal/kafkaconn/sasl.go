package kafkaconn

import (
	"errors"
	"strings"

	"github.com/IBM/sarama"
	"github.com/xdg-go/scram"
)

func logIn(s *sarama.Config, config Config) {
	sasl := &s.Net.SASL
	sasl.Enable, sasl.User, sasl.Password = config.SASL != "", config.User, config.Password
	sasl.Mechanism = sarama.SASLMechanism(strings.ToUpper(config.SASL))
	hash := scram.SHA512
	if sasl.Mechanism == sarama.SASLTypeSCRAMSHA256 {
		hash = scram.SHA256
	}
	sasl.SCRAMClientGeneratorFunc = func() sarama.SCRAMClient { return &scramClient{hash: hash} }
}

type scramClient struct {
	*scram.ClientConversation
	hash scram.HashGeneratorFcn
}

// Begin takes the password as it is. Kafka does not normalise it, and the library's complaint would repeat it.
func (c *scramClient) Begin(user, password, actAs string) error {
	client, err := c.hash.NewClientUnprepped(user, password, actAs)
	if err != nil {
		return errors.New("SCRAM cannot use this user and password")
	}
	c.ClientConversation = client.NewConversation()
	return nil
}
