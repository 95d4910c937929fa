package servers

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Only paths and process handling are set. Buffering, timeouts and the
// upstream protocol keep the defaults that users' proxies have.
const nginxConfig = `daemon off;
master_process off;
pid nginx.pid;
error_log stderr;
events {}
http {
	access_log off;
	client_body_temp_path body;
	proxy_temp_path proxy;
	fastcgi_temp_path fastcgi;
	uwsgi_temp_path uwsgi;
	scgi_temp_path scgi;
	server {
		listen %s;
		location / { proxy_pass %s; }
	}
}
`

// Nginx starts nginx as a reverse proxy to upstreamURL and returns its own URL.
func Nginx(t testing.TB, upstreamURL string) string {
	t.Helper()
	needProgram(t, "nginx")
	p, err := reservePort(t.Cleanup)
	must(t, err)
	dir := t.TempDir()
	// With a path, even "/", nginx would pass on a decoded request path.
	config := fmt.Appendf(nil, nginxConfig, p.addr(), strings.TrimSuffix(upstreamURL, "/"))
	must(t, os.WriteFile(filepath.Join(dir, "nginx.conf"), config, 0o600))
	_, err = startProcess(t.Cleanup, dir, p.accepts, "nginx", "-p", dir, "-c", "nginx.conf", "-e", "stderr")
	must(t, err)
	return "http://" + p.addr()
}
