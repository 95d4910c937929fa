package manual

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shopstream/test/servers"
)

var (
	link     = regexp.MustCompile(`\]\(([^):]+)\)`) // Without a colon, so within the repository.
	heading  = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInTag = regexp.MustCompile(`[^\pL\pN _-]`)
)

func prose(t *testing.T, page string) string {
	return fencedBlock.ReplaceAllString(readPage(t, page), "")
}

// anchorsOf names a page's headings as GitHub does.
func anchorsOf(t *testing.T, page string) (anchors []string) {
	for _, found := range heading.FindAllStringSubmatch(prose(t, page), -1) {
		anchors = append(anchors, strings.ReplaceAll(notInTag.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-"))
	}
	return anchors
}

func pages(t *testing.T, pattern string) []string {
	found, err := fs.Glob(os.DirFS(servers.ModuleRoot(t)), pattern)
	require.NoError(t, err)
	require.NotEmpty(t, found)
	return found
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	repository := os.DirFS(servers.ModuleRoot(t))
	for _, page := range append(pages(t, "*.md"), pages(t, "docs/*.md")...) {
		for _, found := range link.FindAllStringSubmatch(prose(t, page), -1) {
			file, anchor, _ := strings.Cut(found[1], "#")
			target := page
			if file != "" {
				target = path.Join(path.Dir(page), file)
			}
			if _, err := fs.Stat(repository, target); assert.NoError(t, err, "a link in %s", page) && anchor != "" {
				assert.Contains(t, anchorsOf(t, target), anchor, "%s links to %s", page, found[1])
			}
		}
	}
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	readme := readPage(t, "README.md")
	for _, page := range pages(t, "docs/*.md") {
		assert.True(t, strings.Contains(readme, "]("+page+") |"), "the README's table lacks %s", page)
	}
}
