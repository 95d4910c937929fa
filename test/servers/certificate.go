package servers

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// Certificates are the PEM files of a throwaway authority, and of a server
// certificate that it signed for localhost and 127.0.0.1.
type Certificates struct {
	CAFile, CertFile, KeyFile string

	roots *x509.CertPool
}

// TLS makes a new authority and server certificate.
func TLS(t testing.TB) Certificates {
	t.Helper()
	c, err := writeCertificates(t.TempDir())
	must(t, err)
	return c
}

// ClientConfig trusts this authority and no other.
func (c Certificates) ClientConfig() *tls.Config { return &tls.Config{RootCAs: c.roots} }

// MySQLFlags make OwnMySQL present the certificate and refuse plain connections.
func (c Certificates) MySQLFlags() []string {
	return []string{"--ssl-ca=" + c.CAFile, "--ssl-cert=" + c.CertFile, "--ssl-key=" + c.KeyFile, "--require-secure-transport=ON"}
}

// RedisFlags make OwnRedis also listen with TLS on addr, which is from FreeAddr.
func (c Certificates) RedisFlags(addr string) []string {
	_, tlsPort, _ := net.SplitHostPort(addr)
	return []string{"--tls-port", tlsPort, "--tls-cert-file", c.CertFile, "--tls-key-file", c.KeyFile, "--tls-auth-clients", "no"}
}

func writeCertificates(dir string) (Certificates, error) {
	ca, caKey, err := issue(&x509.Certificate{
		Subject:               pkix.Name{CommonName: "shopstream test authority"},
		IsCA:                  true,
		BasicConstraintsValid: true,
		KeyUsage:              x509.KeyUsageCertSign,
	}, nil, nil)
	if err != nil {
		return Certificates{}, err
	}
	server, serverKey, err := issue(&x509.Certificate{
		Subject:     pkix.Name{CommonName: "localhost"},
		DNSNames:    []string{"localhost"},
		IPAddresses: []net.IP{net.ParseIP(loopback)},
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}, ca, caKey)
	if err != nil {
		return Certificates{}, err
	}
	key, err := x509.MarshalPKCS8PrivateKey(serverKey)
	if err != nil {
		return Certificates{}, err
	}
	c := Certificates{
		CAFile:   filepath.Join(dir, "ca.pem"),
		CertFile: filepath.Join(dir, "cert.pem"),
		KeyFile:  filepath.Join(dir, "key.pem"),
		roots:    x509.NewCertPool(),
	}
	c.roots.AddCert(ca)
	return c, errors.Join(
		writePEM(c.CAFile, "CERTIFICATE", ca.Raw),
		writePEM(c.CertFile, "CERTIFICATE", server.Raw),
		writePEM(c.KeyFile, "PRIVATE KEY", key),
	)
}

// issue makes a key and its certificate, which is self-signed without a signer.
func issue(template, signer *x509.Certificate, signerKey *ecdsa.PrivateKey) (*x509.Certificate, *ecdsa.PrivateKey, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	if signer == nil {
		signer, signerKey = template, key
	}
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(24*time.Hour)
	der, err := x509.CreateCertificate(rand.Reader, template, signer, key.Public(), signerKey)
	if err != nil {
		return nil, nil, err
	}
	certificate, err := x509.ParseCertificate(der)
	return certificate, key, err
}

func writePEM(path, kind string, der []byte) error {
	return os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600)
}
