package temporal

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
)

func TestTheConnection(t *testing.T) {
	donor := httptest.NewTLSServer(nil)
	donor.Close()
	certificate := donor.TLS.Certificates[0]
	key, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	must(t, err)
	save := func(kind string, der []byte) string { // as Windows would
		path := filepath.Join(t.TempDir(), "file.pem")
		content := strings.ReplaceAll(string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})), "\n", "\r\n")
		must(t, os.WriteFile(path, []byte("\ufeff"+content), 0o600))
		return path
	}
	certFile, keyFile := save("CERTIFICATE", certificate.Certificate[0]), save("PRIVATE KEY", key)

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	server := grpc.NewServer(grpc.Creds(credentials.NewTLS(&tls.Config{Certificates: []tls.Certificate{certificate},
		ClientAuth: tls.RequireAnyClientCert})),
		grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
			return status.Errorf(codes.PermissionDenied, "got %s",
				metadata.ValueFromIncomingContext(stream.Context(), "authorization"))
		}))
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()

	for want, settings := range map[string]config.Temporal{
		"got [Bearer [hidden]]":              {APIKey: "the-key", CAFile: certFile, CertFile: certFile, KeyFile: keyFile},
		"HOST:PORT":                          {Address: "http://" + listener.Addr().String()},
		"true or false":                      {TLS: "maybe"},
		"unset one of them":                  {TLS: "false", CAFile: certFile},
		"set TEMPORAL_TLS_CLIENT_KEY_PATH":   {CertFile: certFile},
		"no certificate in PEM form":         {CAFile: keyFile},
		"and TEMPORAL_TLS_CLIENT_KEY_PATH: ": {CertFile: keyFile, KeyFile: certFile},
	} {
		if settings.Address == "" {
			settings.Address = listener.Addr().String()
		}
		if _, err := Dial(t.Context(), settings, quiet); !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
