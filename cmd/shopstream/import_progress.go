package main

import (
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"
)

// progress keeps one line up to date on a terminal. In a log it writes a line now and then.
type progress struct {
	to       io.Writer
	terminal bool
	stage    string
	shown    time.Time
	// width is that of the line on the terminal.
	width int
}

func newProgress(to io.Writer) *progress {
	file, isFile := to.(*os.File)
	return &progress{to: to, terminal: isFile && term.IsTerminal(int(file.Fd()))}
}

func (p *progress) show(stage string, done float64) {
	pause := 5 * time.Second
	if p.terminal {
		pause = 100 * time.Millisecond
	}
	if stage == p.stage && time.Since(p.shown) < pause {
		return
	}
	p.stage, p.shown = stage, time.Now()
	line := fmt.Sprintf("%.70s", stage)
	if done > 0 {
		line += fmt.Sprintf(" %.0f%%", 100*done)
	}
	if !p.terminal {
		fmt.Fprintln(p.to, line)
		return
	}
	fmt.Fprintf(p.to, "\r%-*s", p.width, line)
	p.width = len(line)
}

// say prints a line that stays.
func (p *progress) say(format string, args ...any) {
	p.clear()
	fmt.Fprintf(p.to, format+"\n", args...)
}

func (p *progress) clear() {
	if p.width > 0 {
		fmt.Fprintf(p.to, "\r%*s\r", p.width, "")
		p.width = 0
	}
}
