package test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shopstream/internal/app"
	"shopstream/internal/web"
	"shopstream/test/shoptest"
)

func TestCommandsWorkWithAndWithoutAServer(t *testing.T) {
	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		shop := shoptest.New(t, setup)
		shop.CLI("top").Fails(1, "no shop")
		shop.Roles = []app.Role{app.RoleAPI} // So the command line has to project.
		shop.Start()
		shop.Server.Post("events", batchOf(
			object{"type": "order", "sku": "mug", "name": "Mug\x1b[2J", "quantity": 2, "unitPrice": 900, "occurredAt": "2020-05-01T10:00:00Z"},
			object{"type": "refund", "sku": "mug", "occurredAt": "2020-06-01T10:00:00Z"},
		)).OK()

		for _, running := range []bool{true, false} {
			top := shop.CLI("top").OK()
			assert.Contains(t, top.Stderr, "Showing 2020-05-01")
			assert.Regexp(t, `1 +1\.4 +1 +mug +0 +0 +2 +1800 +Mug \[2J`, top.Stdout)
			assert.Regexp(t, `metrics +\d+ +0`, shop.CLI("status").OK().Stdout)
			assert.Contains(t, shop.CLI("events").OK().Stdout, `"type":"ActivityRecorded","occurredAt":"2020-05-01T19:00:00.000+09:00"`)
			if running {
				overHTTP := shoptest.Data[json.RawMessage](shop.Admin.Get("rankings?date=20200501"))
				assert.JSONEq(t, string(overHTTP), shop.CLI("top", "--json", "--date", "2020-05-01").OK().Stdout)
				shop.Stop()
			}
		}
		shop.CLI("top", "--time-zone", "UTC").Fails(1, "Asia/Seoul", "/settings")
	})
}

func TestKeysAreGeneratedOnceAndRotate(t *testing.T) {
	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		shop := shoptest.New(t, setup, func(config *app.Config) { config.Keys = web.Keys{} })
		key := strings.TrimSpace(shop.CLI("keys", "server").OK().Stdout)
		shop.Start()
		works := func(key string) bool { return shop.Public.Bearer(key).Post("events", `{"events":[]}`).Succeeded() }
		require.True(t, works(key))
		assert.Contains(t, shop.CLI("keys").OK().Stdout, key)

		rotated := strings.TrimSpace(shop.CLI("keys", "server", "--rotate").OK().Stdout)
		shoptest.Eventually(t, "the new key works", func() bool { return works(rotated) })
		assert.False(t, works(key))
	})
}

func TestAWrongCallExitsWithTwoAndCreatesNothing(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "data")
	shop := shoptest.New(t, shoptest.Embedded, func(config *app.Config) { config.DataDir = dir })
	for call, cause := range map[string]string{
		"frobnicate": "frobnicate", "top --size 0": "size", "top --date yesterday": "date", "keys --rotate": "admin, server",
		"serve --time-zone Mars/Base": "Mars/Base", "serve --currency pounds": "POUNDS", "serve --roles cook": "cook",
		"serve --listen 127.0.0.1:-1 --admin-key same --server-key same": "must differ",
	} {
		assert.Empty(t, shop.CLI(strings.Fields(call)...).Fails(2, cause).Stdout)
	}
	for _, key := range []string{"hunter2\n", " hunter2", "hunter\x1b2"} {
		assert.NotContains(t, shop.CLI("serve", "--listen", "127.0.0.1:-1", "--admin-key", key).Fails(2, "--admin-key").Stderr, "hunter")
	}
	for _, flag := range []string{"--db=mysql://root:hunter2%zz@127.0.0.1:1/shop", "--db=mysql://root:hunter2@127.0.0.1:1/shop", "--redis=redis://:hunter2%zz@127.0.0.1:1"} {
		assert.NotContains(t, shop.CLI("status", flag).Fails(1).Stderr, "hunter2")
	}
	_, err := os.Stat(dir)
	assert.ErrorIs(t, err, os.ErrNotExist)
	assert.Contains(t, shop.CLI("--help").OK().Stdout, "SHOPSTREAM_DATA_DIR")
}
