// Package manual checks the documentation against the product: the commands of the README and the guide print what
// those pages show, and every link leads somewhere.
package manual

import (
	"testing"

	"shopstream/test/servers"
)

func TestMain(m *testing.M) { servers.Main(m) }
