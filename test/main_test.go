// Package test holds the suites that cross packages. Each drives a whole shop, embedded and on MySQL with Redis.
package test

import (
	"testing"

	"shopstream/test/servers"
	"shopstream/test/shoptest"
)

func TestMain(m *testing.M) { servers.Main(m) }

type object = shoptest.Object
