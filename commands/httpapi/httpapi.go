// Package httpapi is the HTTP way in: each route turns a request into a command, and its answer into a reply.
//
// The rules are in the commands. A write is answered once it is durable, and its Idempotency-Key makes it happen once.
package httpapi

import (
	"shopstream/commands"
	"shopstream/internal/web"
)

// run sends a command under the request's Idempotency-Key, and puts its position on the reply.
func run[A any](call *web.Call, writer *commands.Writer, command commands.Command[A]) (A, error) {
	result, err := commands.Run(call, writer, call.IdempotencyKey, command)
	call.Wrote(result.Position)
	return result.Answer, err
}
