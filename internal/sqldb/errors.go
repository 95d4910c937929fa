package sqldb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

var (
	// Disk full (3, 1021, 1114), too many connections, shutting down, lock wait, deadlock, read-only (1290, 1836),
	// interrupted, killed, and idle for too long.
	passingMySQLErrors  = []uint16{3, 1021, 1114, 1040, 1053, 1205, 1213, 1290, 1836, 1317, 1927, 4031}
	passingSQLiteErrors = []int{
		sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR,
		sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_INTERRUPT,
	}
	lostConnection = []error{
		driver.ErrBadConn, mysql.ErrInvalidConn, sql.ErrConnDone, sql.ErrTxDone, io.ErrUnexpectedEOF, context.DeadlineExceeded,
	}
)

// IsAway reports an outage, as opposed to a fault in the statement: the same work may succeed later.
func IsAway(err error) bool {
	if failure, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return slices.Contains(passingMySQLErrors, failure.Number)
	}
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return slices.Contains(passingSQLiteErrors, failure.Code()&0xff)
	}
	_, network := errors.AsType[net.Error](err)
	return network || slices.ContainsFunc(lostConnection, func(lost error) bool { return errors.Is(err, lost) })
}

// IsMissingTable reports a query on a table that does not exist, or did not when its snapshot began.
func IsMissingTable(err error) bool {
	if failure, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return failure.Number == 1146 || failure.Number == 1412
	}
	// SQLite has no code for it.
	return err != nil && strings.Contains(err.Error(), "no such table")
}
