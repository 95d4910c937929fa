package spool

import (
	"fmt"
	"os"
)

// Temp is a file in the system's temporary folder that lasts until it is closed.
type Temp struct {
	*os.File
	linked bool
}

// NewTemp creates an empty temporary file.
func NewTemp() (*Temp, error) {
	f, err := os.CreateTemp("", "shopstream-import-")
	if err != nil {
		return nil, fmt.Errorf("create a temporary file (TMPDIR chooses the folder): %w", err)
	}
	// Without a name it cannot outlive a killed process. Windows refuses, and Close removes it there.
	return &Temp{File: f, linked: os.Remove(f.Name()) != nil}, nil
}

// Close discards the file.
func (t *Temp) Close() error {
	if err := t.File.Close(); err != nil || !t.linked {
		return err
	}
	return os.Remove(t.Name())
}
