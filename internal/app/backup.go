package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"shopstream/domain"
	"shopstream/eventstore"
)

// Backup writes a snapshot of a shop to a file that only its owner can read, and returns the number of events.
// The file appears whole or not at all, and replaces nothing but an earlier backup.
func Backup(ctx context.Context, config Config, path string) (domain.Position, error) {
	if err := checkReplaceable(path); err != nil {
		return 0, err
	}
	events, db, err := OpenLog(ctx, config)
	if err != nil {
		return 0, err
	}
	defer db.Close()
	partial, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".partial-*")
	if err != nil {
		return 0, err
	}
	defer os.Remove(partial.Name())
	head, err := events.Backup(ctx, partial)
	if err == nil && head == 0 {
		err = config.noShop()
	}
	if err := errors.Join(err, partial.Sync(), partial.Close()); err != nil {
		return 0, err
	}
	if err := os.Rename(partial.Name(), path); err != nil {
		return 0, err
	}
	// The new name must reach the disk too. Windows cannot sync a folder.
	if folder, err := os.Open(filepath.Dir(path)); err == nil {
		_ = errors.Join(folder.Sync(), folder.Close())
	}
	return head, nil
}

func checkReplaceable(path string) error {
	info, err := os.Stat(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if info.Mode().IsRegular() {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		if info.Size() == 0 || eventstore.BeginsAsBackup(file) {
			return nil
		}
	}
	return fmt.Errorf("%s exists and is not a backup: name another file", path)
}

// Restore fills an empty database from a backup, all or nothing, and returns the number of events. The read models
// fill themselves when the shop is next run.
func Restore(ctx context.Context, config Config, path string) (domain.Position, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	backup, err := eventstore.OpenBackup(file, info.Size())
	if err != nil {
		return 0, fmt.Errorf("%s: %w", path, err)
	}
	config.Create = true
	events, db, err := OpenLog(ctx, config)
	if err != nil {
		return 0, err
	}
	head, err := events.Restore(ctx, backup)
	if errors.Is(err, eventstore.ErrNotEmpty) {
		err = fmt.Errorf("%w: name an empty database with --data-dir or --db", err)
	}
	return head, errors.Join(err, db.Close())
}
