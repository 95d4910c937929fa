package test

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shopstream/internal/app"
	"shopstream/internal/web"
	"shopstream/readapi"
	"shopstream/test/servers"
	"shopstream/test/shoptest"
)

func TestTheDemoLivesAndLeavesARealShopAlone(t *testing.T) {
	t.Parallel()
	// Every variable names the real shop, as on an operator's machine.
	shop, scratch := shoptest.New(t, shoptest.Full, func(config *app.Config) { config.Keys = web.Keys{Server: "real-key"} }), t.TempDir()
	command := shop.Command("demo", "--listen", strings.TrimPrefix(shop.URL, "http://"))
	printed, printing, err := os.Pipe()
	require.NoError(t, err)
	defer printed.Close()
	command.Dir, command.Env, command.Stdout, command.Stderr = scratch, append(command.Env, "TMPDIR="+scratch, "SHOPSTREAM_READ_DB="+shop.Config.DB), printing, t.Output()
	exited, err := servers.Spawn(command)
	require.NoError(t, err)
	require.NoError(t, printing.Close())
	t.Cleanup(func() { _ = command.Process.Kill(); <-exited })

	announced, err := bufio.NewReader(printed).ReadString('\n')
	require.NoError(t, err)
	_, key, found := strings.Cut(strings.TrimSpace(announced), shop.URL+"/#key=")
	require.True(t, found, announced)
	admin := shop.Public.Bearer(key)

	for _, board := range []string{"rankings?hours=24", "rankings/weekly", "rankings/monthly"} {
		assert.Len(t, shoptest.Data[readapi.Ranking](shop.Public.Get(board)).Items, 20, board)
	}
	shoptest.Eventually(t, "the drop has winners", func() bool {
		return strings.Contains(string(admin.Get("/api-admin/v1/coupons/2/issues").Body), "shopper-")
	})

	require.NoError(t, command.Process.Signal(syscall.SIGTERM))
	<-exited
	assert.True(t, command.ProcessState.Success())
	for _, dir := range []string{scratch, shop.Config.DataDir} {
		left, _ := filepath.Glob(filepath.Join(dir, "*"))
		assert.Empty(t, left)
	}
	assert.Zero(t, shop.Redis.Client.DBSize(t.Context()).Val())
	shop.CLI("status").Fails(1, "no shop")
}
