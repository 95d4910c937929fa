package main

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shopstream/domain"
)

type flagFacts struct {
	Default  string
	FlagOnly bool
}

func TestTheReferenceHasEveryCommandAndFlag(t *testing.T) {
	root := new(cli).parser().Model.Node
	common := flagsOf(root)
	// The parser leaves these empty, so that a shop that has others is no error.
	common["--time-zone"], common["--currency"] = flagFacts{Default: domain.DefaultTimeZone}, flagFacts{Default: domain.DefaultCurrency}
	actual := map[string]map[string]flagFacts{"Every command": common}
	for _, command := range root.Children {
		actual[command.Name] = flagsOf(append([]*kong.Node{command}, command.Children...)...)
	}
	assert.Equal(t, actual, documentedFlags(t), "docs/configuration.md differs from the command line")
}

func flagsOf(commands ...*kong.Node) map[string]flagFacts {
	flags := map[string]flagFacts{}
	for _, command := range commands {
		for _, flag := range command.Flags {
			flags["--"+flag.Name] = flagFacts{flag.Default, len(flag.Envs) == 0 || slices.Contains(flag.Envs, "-")}
		}
	}
	return flags
}

// documentedFlags reads each section's rows, for each command that its heading names.
func documentedFlags(t *testing.T) map[string]map[string]flagFacts {
	page, err := os.ReadFile("../../docs/configuration.md")
	require.NoError(t, err)
	row := regexp.MustCompile(`(?m)^\| (--.*?) \|(.*?)\|(.*)`)
	commands := map[string]map[string]flagFacts{}
	for _, section := range strings.Split(strings.NewReplacer("`", "", "\r", "").Replace(string(page)), "\n## ")[1:] {
		flags := map[string]flagFacts{}
		for _, cells := range row.FindAllStringSubmatch(section, -1) {
			for name := range strings.SplitSeq(cells[1], ", ") {
				flags[name] = flagFacts{strings.TrimSpace(cells[2]), strings.Contains(cells[3], "Flag only")}
			}
		}
		heading, _, _ := strings.Cut(section, "\n")
		for name := range strings.SplitSeq(heading, ", ") {
			commands[name] = flags
		}
	}
	return commands
}
