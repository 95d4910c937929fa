package manual

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shopstream/internal/app"
	"shopstream/internal/web"
	"shopstream/readapi"
	"shopstream/test/servers"
	"shopstream/test/shoptest"
)

func TestTheReadmeWorksAsWritten(t *testing.T) { follow(t, "README.md") }
func TestTheGuideWorksAsWritten(t *testing.T)  { follow(t, "docs/guide.md") }

// serving matches a step that holds its terminal until it is stopped.
var serving = regexp.MustCompile(`^shopstream (serve|demo)\b.*\n$`)

// follow does what a page says, in an empty folder. Only the port differs, and the binary is built already.
func follow(t *testing.T, page string) {
	if runtime.GOOS == "windows" {
		t.Skip("the pages are written for a Unix shell")
	}
	servers.NeedShell(t)
	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		shop := shoptest.New(t, setup, func(config *app.Config) { config.Keys = web.Keys{} })
		address := strings.TrimPrefix(shop.URL, "http://")
		steps := stepsOf(strings.NewReplacer(
			"localhost:8080", address,
			"go run ./cmd/shopstream", "shopstream",
			"go install ./cmd/shopstream\n", "",
			"go test ./...\n", "",
		).Replace(readPage(t, page)))
		require.NotEmpty(t, steps)

		dir, env := t.TempDir(), environment(t, shop, address)
		user := openTerminal(t, dir, env)
		var server *terminal
		for _, step := range steps {
			command := serving.FindStringSubmatch(step.commands)
			if command == nil {
				user.run(step)
				continue
			}
			demo := command[1] == "demo"
			if demo && setup == shoptest.Full {
				continue // It is embedded whatever the set-up.
			}
			if server != nil {
				server.close()
			}
			server = openTerminal(t, dir, env)
			server.send("exec " + step.commands)
			shoptest.Eventually(t, "the server answers", func() bool {
				server.requireOpen()
				return shop.Public.Get("/healthz").Succeeded()
			})
			if demo {
				assert.NotEmpty(t, shoptest.Data[readapi.Ranking](shop.Public.Get("rankings?hours=24")).Items)
				shoptest.Eventually(t, "the link is printed", func() bool { return strings.Contains(server.shown(), shop.URL+"/#key=") })
			}
		}
		_, err := os.Stat(filepath.Join(dir, "shopstream-data"))
		assert.Equal(t, setup == shoptest.Embedded, err == nil, "only the embedded shop has a folder")
	})
}

// environment has nothing of the developer's own, such as a proxy or the variables of a real shop.
func environment(t *testing.T, shop *shoptest.Shop, address string) []string {
	home := t.TempDir()
	require.NoError(t, os.Symlink(shoptest.Binary(t), filepath.Join(home, "shopstream")))
	return []string{
		"PATH=" + home + ":" + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=" + home,
		"SHOPSTREAM_LISTEN=" + address, "SHOPSTREAM_DB=" + shop.Config.DB, "SHOPSTREAM_REDIS=" + shop.Config.Redis,
	}
}
