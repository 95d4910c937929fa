package servers

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ory/dockertest/v3"
	"github.com/ory/dockertest/v3/docker"
)

// containerLife ends a container whose test process was killed. It is longer
// than the longest benchmark or soak run.
const containerLife = 90 * time.Minute

// dockerEngine is nil when no engine answers. NewPool alone contacts nothing.
var dockerEngine = sync.OnceValue(func() *dockertest.Pool {
	pool, err := dockertest.NewPool("")
	if err != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	if pool.Client.PingWithContext(ctx) != nil {
		return nil
	}
	return pool
})

// useContainer picks Docker for a test's own server when the program is not
// installed, unless a flag names a file, which a container could not see.
func useContainer(t testing.TB, program string, flags []string) bool {
	t.Helper()
	namesFile := func(flag string) bool { return strings.ContainsRune(flag, os.PathSeparator) }
	if !onPath(program) && !slices.ContainsFunc(flags, namesFile) && dockerEngine() != nil {
		return true
	}
	needProgram(t, program)
	return false
}

// A container is an instance run by Docker.
type container struct {
	resource *dockertest.Resource
	ready    probe
}

// startContainer publishes the inner port on a fixed one, because a port that
// Docker chooses changes at each restart.
func startContainer(life lifetime, options dockertest.RunOptions, inner docker.Port, outer port, ready probe) (*container, error) {
	options.ExposedPorts = []string{string(inner)}
	options.PortBindings = map[docker.Port][]docker.PortBinding{inner: {{HostIP: loopback, HostPort: outer.String()}}}
	resource, err := dockerEngine().RunWithOptions(&options, func(host *docker.HostConfig) {
		host.PublishAllPorts = false // That would open the image's other ports to the network.
	})
	if err != nil {
		return nil, fmt.Errorf("run %s:%s: %w", options.Repository, options.Tag, err)
	}
	life(func() { _ = resource.Close() })
	c := &container{resource: resource, ready: ready}
	return c, c.start()
}

func (c *container) start() error {
	err := dockerEngine().Client.StartContainer(c.resource.Container.ID, nil)
	if running := new(docker.ContainerAlreadyRunning); err != nil && !errors.As(err, &running) {
		return err
	}
	if err := c.resource.Expire(uint(containerLife.Seconds())); err != nil {
		return err
	}
	if err := await(c.ready, nil); err != nil {
		return fmt.Errorf("container of %s: %w", c.resource.Container.Config.Image, err)
	}
	return nil
}

// StopContainer would not do: dockertest sets a stop signal that servers ignore.
func (c *container) stop() error { return c.end(docker.SIGTERM) }
func (c *container) kill() error { return c.end(docker.SIGKILL) }

func (c *container) end(signal docker.Signal) error {
	client, id := dockerEngine().Client, c.resource.Container.ID
	now, err := client.InspectContainer(id)
	if err != nil || !now.State.Running {
		return err
	}
	if err := client.KillContainer(docker.KillContainerOptions{ID: id, Signal: signal}); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_, err = client.WaitContainerWithContext(id, ctx)
	return err
}
