// Package reply holds the shapes that both a write and a read answer with, so that the two cannot drift apart.
package reply
