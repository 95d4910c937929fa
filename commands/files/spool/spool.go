// Package spool holds any number of records in a fixed amount of memory, and gives them back in byte order.
//
// What does not fit goes to one temporary file as sorted runs, which reading merges.
package spool

import (
	"bufio"
	"bytes"
	"container/heap"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
)

const runBuffer = 32 << 10

// Spool is an external sort. It is not safe for concurrent use.
type Spool struct {
	memory  int
	arena   []byte
	records []span
	file    *Temp
	runEnds []int64
}

type span struct{ from, to uint32 }

// New returns a spool that keeps about memory bytes of records before it writes them out.
func New(memory int) *Spool { return &Spool{memory: memory} }

// Add copies a record into the spool.
func (s *Spool) Add(record []byte) error {
	if len(s.arena) > 0 && len(s.arena)+len(record) > s.memory {
		if err := s.spill(); err != nil {
			return err
		}
	}
	from := len(s.arena)
	s.arena = append(s.arena, record...)
	s.records = append(s.records, span{uint32(from), uint32(len(s.arena))})
	return nil
}

// Sorted yields every record in byte order. A record is valid until the next one. It may be called again.
func (s *Spool) Sorted() iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		if s.file == nil {
			s.sort()
			for _, r := range s.records {
				if !yield(s.bytes(r), nil) {
					return
				}
			}
			return
		}
		if err := s.merge(yield); err != nil {
			yield(nil, err)
		}
	}
}

// Close discards the records.
func (s *Spool) Close() error {
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}

func (s *Spool) bytes(r span) []byte { return s.arena[r.from:r.to] }

func (s *Spool) sort() {
	slices.SortFunc(s.records, func(a, b span) int { return bytes.Compare(s.bytes(a), s.bytes(b)) })
}

func (s *Spool) spill() (err error) {
	if s.file == nil {
		if s.file, err = NewTemp(); err != nil {
			return err
		}
	}
	s.sort()
	w := bufio.NewWriterSize(s.file, runBuffer)
	for _, r := range s.records {
		// A failed write stays in w, and Flush reports it.
		_, _ = w.Write(binary.AppendUvarint(w.AvailableBuffer(), uint64(r.to-r.from)))
		_, _ = w.Write(s.bytes(r))
	}
	if err := w.Flush(); err != nil {
		return fmt.Errorf("write a temporary file (TMPDIR chooses the folder): %w", err)
	}
	end, err := s.file.Seek(0, io.SeekCurrent)
	s.runEnds = append(s.runEnds, end)
	s.arena, s.records = s.arena[:0], s.records[:0]
	return err
}

func (s *Spool) merge(yield func([]byte, error) bool) error {
	if len(s.records) > 0 {
		if err := s.spill(); err != nil {
			return err
		}
	}
	s.arena, s.records = nil, nil

	var open runs
	var start int64
	for _, end := range s.runEnds {
		r := &run{source: bufio.NewReaderSize(io.NewSectionReader(s.file, start, end-start), runBuffer)}
		if err := r.advance(); err != nil {
			return err
		}
		heap.Push(&open, r)
		start = end
	}
	for len(open) > 0 && yield(open[0].record, nil) {
		switch err := open[0].advance(); {
		case err == nil:
			heap.Fix(&open, 0)
		case errors.Is(err, io.EOF):
			heap.Pop(&open)
		default:
			return err
		}
	}
	return nil
}

type run struct {
	source *bufio.Reader
	record []byte
}

func (r *run) advance() error {
	size, err := binary.ReadUvarint(r.source)
	if err != nil {
		return err
	}
	r.record = slices.Grow(r.record[:0], int(size))[:size]
	_, err = io.ReadFull(r.source, r.record)
	return err
}

// runs is a heap, with the run whose record is lowest on top.
type runs []*run

func (h runs) Len() int           { return len(h) }
func (h runs) Less(i, j int) bool { return bytes.Compare(h[i].record, h[j].record) < 0 }
func (h runs) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *runs) Push(r any)        { *h = append(*h, r.(*run)) }
func (h *runs) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
