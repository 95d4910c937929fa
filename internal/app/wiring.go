package app

import (
	"context"

	"shopstream/internal/web"
	"shopstream/projections"
)

// A group of projections shares a lease, so one process at a time runs it.
type group struct {
	lease string
	role  Role
}

// Redis has a lease of its own, so that a command line with no --redis cannot take it and leave it idle.
var (
	sqlGroup   = group{"project-sql", RoleProject}
	redisGroup = group{"project-redis", RoleProject}
)

// wiring is what the features have asked for.
type wiring struct {
	projections  []projections.Projection
	groups       map[group][]projections.Projection
	work         map[Role][]func(context.Context) error
	routes       []func(*web.API)
	dependencies []dependency
}

// A dependency is a server without which the shop is slower, but still right.
type dependency struct {
	name string
	ping func(context.Context) error
}

func (a *App) wire(ctx context.Context) error {
	a.groups, a.work = map[group][]projections.Projection{}, map[Role][]func(context.Context) error{}
	for _, feature := range features {
		feature(a)
	}
	for g, members := range a.groups {
		a.during(g.role, func(ctx context.Context) error { return a.Models.Project(ctx, g.lease, members...) })
	}
	return a.Models.Prepare(ctx)
}

// model adds a SQL read model.
func (a *App) model(model *projections.Model) { a.project(sqlGroup, a.Models.Add(model)) }

// project adds anything else that follows the log.
func (a *App) project(g group, projection projections.Projection) {
	a.projections = append(a.projections, projection)
	a.groups[g] = append(a.groups[g], projection)
}

// during adds work that runs while the process has a role. It returns nil when its context ends; an error stops the App.
func (a *App) during(role Role, work func(context.Context) error) {
	a.work[role] = append(a.work[role], work)
}

// route adds routes for the api role.
func (a *App) route(add func(*web.API)) { a.routes = append(a.routes, add) }

// dependOn makes /readyz say degraded while ping fails.
func (a *App) dependOn(name string, ping func(context.Context) error) {
	a.dependencies = append(a.dependencies, dependency{name, ping})
}
