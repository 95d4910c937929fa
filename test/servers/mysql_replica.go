package servers

import (
	"database/sql"
	"fmt"
)

// A MySQLReplica is a read-only server that follows a MySQLServer.
type MySQLReplica struct {
	*MySQLServer
	source *MySQLServer
}

// Replica starts a replica of s and waits until it has all that s holds.
func (s *MySQLServer) Replica() *MySQLReplica {
	s.t.Helper()
	needProgram(s.t, "mysqld")
	// Each server needs its own id. The source has the default, 1.
	r := &MySQLReplica{MySQLServer: newMySQLServer(s.t, []string{"--relay-log=relay"}), source: s}
	r.exec("SET PERSIST server_id = " + r.port.String())
	r.exec(fmt.Sprintf("CHANGE REPLICATION SOURCE TO SOURCE_HOST = '%s', SOURCE_PORT = %d, SOURCE_USER = 'root', "+
		"GET_SOURCE_PUBLIC_KEY = 1, SOURCE_CONNECT_RETRY = 1, SOURCE_RETRY_COUNT = 3600", loopback, s.port))
	r.exec("SET PERSIST super_read_only = ON")
	r.exec("START REPLICA")
	r.CatchUp()
	return r
}

// Pause stops applying the source's changes. The replica still answers reads.
func (r *MySQLReplica) Pause() { r.t.Helper(); r.exec("STOP REPLICA SQL_THREAD") }

// Resume applies changes again, and returns once the replica has caught up.
func (r *MySQLReplica) Resume() {
	r.t.Helper()
	r.exec("START REPLICA SQL_THREAD")
	r.CatchUp()
}

// CatchUp waits until the replica has all that the source has committed so far.
func (r *MySQLReplica) CatchUp() {
	r.t.Helper()
	source, replica := OpenMySQL(r.t, rootURL(r.source.port).String()), OpenMySQL(r.t, rootURL(r.port).String())
	defer source.Close()
	defer replica.Close()

	var file, unused string
	var position int64
	must(r.t, source.QueryRow("SHOW BINARY LOG STATUS").Scan(&file, &position, &unused, &unused, &unused))
	var waited sql.NullInt64
	must(r.t, replica.QueryRow("SELECT SOURCE_POS_WAIT(?, ?, ?)", file, position, patience.Seconds()).Scan(&waited))
	if !waited.Valid || waited.Int64 < 0 {
		r.t.Fatalf("the replica did not reach %s:%d: replication is paused or broken", file, position)
	}
}
