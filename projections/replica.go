package projections

import (
	"shopstream/domain"
	"shopstream/internal/sqldb"
)

type replica struct{}

// source is the database that answers a read of a model that has reached a position.
func (s *Store) source(*Model, domain.Position) *sqldb.DB { return s.db }
