//go:build linux

package soak

import (
	"strings"
	"testing"

	"shopstream/internal/app"
	"shopstream/test/servers"
	"shopstream/test/shoptest"
)

// rig is a shop whose every part is the test's own to break.
type rig struct {
	t     *testing.T
	nodes []*node

	// These are nil for the embedded set-up.
	mysql            *servers.MySQLServer
	redis            *servers.RedisServer
	kafka            *servers.KafkaServer
	toMySQL, toRedis *servers.TCPProxy
}

// node is one address at which the shop serves.
type node struct {
	*shoptest.Shop
	process *shoptest.Process
}

func (n *node) spawn() { n.process = n.Spawn(kafkaFlags(n.Config.Kafka)...) }

func embeddedRig(t *testing.T) *rig {
	return (&rig{t: t}).serve(shoptest.New(t, shoptest.Embedded), 1)
}

// fullRig has two processes, which reach MySQL and Redis through proxies.
func fullRig(t *testing.T, kafka *servers.KafkaServer) *rig {
	r := &rig{t: t, mysql: servers.OwnMySQL(t, "--performance-schema=OFF"), redis: servers.OwnRedis(t, "--enable-debug-command", "yes"), kafka: kafka}
	r.toMySQL, r.toRedis = servers.Proxy(t, r.mysql.Addr), servers.Proxy(t, r.redis.Addr)
	return r.serve(shoptest.New(t, shoptest.Embedded, func(config *app.Config) {
		config.DB = strings.Replace(r.mysql.URL, r.mysql.Addr, r.toMySQL.Addr, 1)
		config.Redis = strings.Replace(r.redis.URL, r.redis.Addr, r.toRedis.Addr, 1)
		config.Kafka = topicsOn(kafka)
	}), 2)
}

func (r *rig) serve(shop *shoptest.Shop, processes int) *rig {
	for range processes {
		n := &node{Shop: shop.Beside(app.AllRoles...)}
		n.spawn()
		r.nodes = append(r.nodes, n)
	}
	return r
}

func (r *rig) front(first int) *front {
	f := &front{ctx: r.t.Context(), at: first}
	for _, n := range r.nodes {
		f.processes = append(f.processes, n.Callers)
	}
	return f
}
