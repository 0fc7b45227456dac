//go:build integration && linux

package agenttest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// serveHTTPS serves on otherHost under a certificate that the CLIs are told to trust, and returns its address.
func serveHTTPS(t *testing.T, handler http.Handler) string {
	return serveAt(t, otherHost+":0", handler)
}

// ServeLocalhost serves https://localhost in the same way.
func ServeLocalhost(t *testing.T, handler http.Handler) { serveAt(t, "127.0.0.1:443", handler) }

func serveAt(t *testing.T, address string, handler http.Handler) string {
	if os.Getenv(insideVariable) == "" {
		t.Fatal("call Isolated first")
	}
	listener, err := net.Listen("tcp", address)
	check(t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}, TLS: &tls.Config{Certificates: []tls.Certificate{trustedCertificate(t)}}}
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.URL
}

func trustedCertificate(t *testing.T) tls.Certificate {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	from, until := time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	authority := &x509.Certificate{Subject: pkix.Name{CommonName: "authority"}, NotBefore: from, NotAfter: until, IsCA: true, BasicConstraintsValid: true}
	host := &x509.Certificate{Subject: pkix.Name{CommonName: "model"}, NotBefore: from, NotAfter: until, IPAddresses: []net.IP{net.ParseIP(otherHost)}, DNSNames: append([]string{"localhost"}, providerHosts...)}
	root, err := x509.CreateCertificate(rand.Reader, authority, authority, key.Public(), key)
	check(t, err)
	leaf, err := x509.CreateCertificate(rand.Reader, host, authority, key.Public(), key)
	check(t, err)

	file := filepath.Join(os.Getenv("HOME"), "authority.pem")
	check(t, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root}), 0o666))
	t.Setenv("NODE_EXTRA_CA_CERTS", file)
	t.Setenv("SSL_CERT_FILE", file)
	return tls.Certificate{Certificate: [][]byte{leaf}, PrivateKey: key}
}
