package servers

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

const getKafkaLibs = "run scripts/install kafka and source scripts/env, which sets SHOPSTREAM_TEST_KAFKA_LIBS"

func kafkaLibs() string { return os.Getenv("SHOPSTREAM_TEST_KAFKA_LIBS") }

// A SecureKafkaServer is a broker that also listens with SASL over TLS.
type SecureKafkaServer struct {
	KafkaServer // The plain listener of the same broker.

	SecureBrokers []string
	Certificates  Certificates
	// These work with PLAIN, SCRAM-SHA-256 and SCRAM-SHA-512.
	User, Password string
}

// SecureKafka returns the shared broker that runs from Apache Kafka's jars.
func SecureKafka(t testing.TB) *SecureKafkaServer {
	t.Helper()
	if kafkaLibs() == "" {
		must(t, missingError("this test needs Kafka with TLS: "+getKafkaLibs))
	}
	server, err := sharedJavaKafka()
	must(t, err)
	server.t = t
	return &server
}

// ConsoleProduce sends each line as a record through Kafka's own Java console
// producer. Properties go to its line reader, as in "parse.key=true".
func (s *KafkaServer) ConsoleProduce(topic string, lines io.Reader, properties ...string) {
	s.t.Helper()
	if kafkaLibs() == "" {
		must(s.t, missingError("this test needs Kafka's console producer: "+getKafkaLibs))
	}
	argv := kafkaCommand("org.apache.kafka.tools.ConsoleProducer", "--bootstrap-server", strings.Join(s.Brokers, ","), "--topic", topic,
		"--message-send-max-retries", "2147483647") // The default, 3, gives up during a broker restart.
	for _, property := range properties {
		argv = append(argv, "--property", property)
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin = lines
	output, err := run(cmd)
	must(s.t, err)
	// It exits with 0 even when it loses records.
	if strings.Contains(string(output), "Error when sending message") {
		s.t.Fatalf("the console producer lost records:\n%s", tail(output))
	}
}

func kafkaCommand(class string, args ...string) []string {
	return append([]string{
		"java", "-Xmx1g", "-XX:+UseSerialGC", "-Dfile.encoding=UTF-8", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
		"-cp", filepath.Join(kafkaLibs(), "*"), class,
	}, args...)
}

const javaKafkaSettings = `log.dirs=data
listeners=INTERNAL://%[1]s,SECURE://%[2]s,CONTROLLER://%[3]s
advertised.listeners=INTERNAL://%[1]s,SECURE://%[2]s
controller.quorum.voters=1@%[3]s
ssl.keystore.type=PEM
ssl.keystore.location=keystore.pem
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512
listener.name.secure.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_%[4]s="%[5]s";
listener.name.secure.scram-sha-256.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
listener.name.secure.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
`

var sharedJavaKafka = sync.OnceValues(func() (s SecureKafkaServer, err error) {
	plain, errPlain := reservePort(atExit)
	secure, errSecure := reservePort(atExit)
	controller, errController := reservePort(atExit)
	dir, errDir := tempDir(atExit, "kafka")
	if err := errors.Join(errPlain, errSecure, errController, errDir); err != nil {
		return s, err
	}
	s.Brokers, s.SecureBrokers = []string{plain.addr()}, []string{secure.addr()}
	s.User, s.Password = "shopstream", "p"+rand.Text()
	if s.Certificates, err = writeKafkaKeystore(dir); err != nil {
		return s, err
	}
	settings := strings.Join(kafkaSettings, "\n") + "\n" +
		fmt.Sprintf(javaKafkaSettings, plain.addr(), secure.addr(), controller.addr(), s.User, s.Password)
	if err := os.WriteFile(filepath.Join(dir, "server.properties"), []byte(settings), 0o600); err != nil {
		return s, err
	}

	login := fmt.Sprintf("=[name=%s,password=%s]", s.User, s.Password)
	argv := kafkaCommand("kafka.tools.StorageTool", "format", "--config", "server.properties", "--cluster-id", "shopstream-test-kafkaA",
		"--add-scram", "SCRAM-SHA-256"+login, "--add-scram", "SCRAM-SHA-512"+login)
	format := exec.Command(argv[0], argv[1:]...)
	format.Dir = dir
	if _, err := run(format); err != nil {
		return s, err
	}
	s.instance, err = startProcess(atExit, dir, kafkaAnswers(plain), kafkaCommand("kafka.Kafka", "server.properties")...)
	return s, err
})

// writeKafkaKeystore joins key and certificate, which Kafka reads from one file.
func writeKafkaKeystore(dir string) (Certificates, error) {
	c, err := writeCertificates(dir)
	if err != nil {
		return c, err
	}
	key, errKey := os.ReadFile(c.KeyFile)
	cert, errCert := os.ReadFile(c.CertFile)
	return c, errors.Join(errKey, errCert, os.WriteFile(filepath.Join(dir, "keystore.pem"), slices.Concat(key, cert), 0o600))
}
