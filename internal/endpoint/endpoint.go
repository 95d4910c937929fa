// Package endpoint reads the address of a server and the files that secure the way to it. Its errors never repeat any
// part of an address, which may hold a password.
package endpoint

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/url"
	"os"
	"strings"
)

// Parse reads a URL, and takes the options tls-ca, tls-cert and tls-key out of it.
func Parse(address string) (parsed *url.URL, files TLSFiles, ok bool) {
	parsed, err := url.Parse(address)
	if err != nil {
		return nil, files, false
	}
	// A bare / ? or # in a password ends the host early, and the rest of the password would be shown as a name.
	options, err := url.ParseQuery(parsed.RawQuery)
	if err != nil || parsed.Opaque != "" || parsed.Fragment != "" || strings.Contains(parsed.EscapedPath()+parsed.RawQuery, "@") {
		return nil, files, false
	}
	for name, file := range map[string]*string{"tls-ca": &files.CA, "tls-cert": &files.Cert, "tls-key": &files.Key} {
		*file = options.Get(name)
		options.Del(name)
	}
	parsed.RawQuery = options.Encode()
	return parsed, files, true
}

// TLSFiles are PEM files, all optional.
type TLSFiles struct {
	// CA replaces the system's authorities.
	CA string
	// Cert and Key are for a server that asks who is calling.
	Cert, Key string
}

// Given reports whether any file is named.
func (f TLSFiles) Given() bool { return f != TLSFiles{} }

// Config verifies the server under whichever name it is dialled by.
func (f TLSFiles) Config() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if f.CA != "" {
		authorities, err := os.ReadFile(f.CA)
		if err != nil {
			return nil, fmt.Errorf("read the TLS authority: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, fmt.Errorf("read the TLS authority: %s holds no PEM certificate", f.CA)
		}
	}
	if f.Cert != "" || f.Key != "" {
		pair, err := tls.LoadX509KeyPair(f.Cert, f.Key)
		if err != nil {
			return nil, fmt.Errorf("read the TLS certificate and its key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
