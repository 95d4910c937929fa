// Package readapi answers queries from the projections. It never reads or appends events.
//
// Each handler passes its call's AtLeast to the read model, and that is all it takes to keep the read rules: a caller's
// own data and an admin's reads are never stale, and X-Position works.
package readapi
