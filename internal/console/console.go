// Package console serves what browsers load: the console, the client module and the API's reference page.
//
// They are files inside the binary, and hold no data and no secret. The console gets all that it shows from the
// documented API, with the admin key.
package console

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"sync"
	"time"

	"github.com/labstack/echo/v4"
	swagger "github.com/swaggo/files/v2"
)

//go:embed site
var embedded embed.FS

var site = echo.MustSubFS(embedded, "site")

const (
	ownFilesOnly = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
	// Products' pictures may be anywhere. With Trusted Types and no policy, no string can become markup.
	consolePolicy = ownFilesOnly + "img-src 'self' https: http:; require-trusted-types-for 'script'; trusted-types 'none'"
	// Swagger UI's style sheet holds its icons.
	docsPolicy = ownFilesOnly + "img-src 'self' data:"
)

// The system's own table may give scripts a type that browsers will not run.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8", ".svg": "image/svg+xml",
}

// Routes adds /, /client.js, /docs and the files that they load.
func Routes(router *echo.Echo) {
	add := func(at string, files fs.FS, name, policy string, middleware ...echo.MiddlewareFunc) {
		router.Match([]string{http.MethodGet, http.MethodHead}, at, file(files, name, policy), middleware...)
	}
	add("/", site, "index.html", consolePolicy)
	add("/client.js", site, "client.js", consolePolicy, forAnyOrigin)
	add("/docs", site, "docs.html", docsPolicy)
	router.GET("/docs/", func(c echo.Context) error { return c.Redirect(http.StatusMovedPermanently, "../docs") })
	for _, name := range []string{"swagger-ui-bundle.js", "swagger-ui.css"} {
		add("/docs/"+name, swagger.FS, name, docsPolicy)
	}
	// Walking embedded files cannot fail.
	_ = fs.WalkDir(site, "console", func(name string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			add("/"+name, site, name, consolePolicy)
		}
		return nil
	})
}

// file has browsers ask each time whether it changed, so that an upgrade never mixes old modules with new.
func file(files fs.FS, name, policy string) echo.HandlerFunc {
	read := sync.OnceValues(func() ([]byte, error) { return fs.ReadFile(files, name) })
	tag := sync.OnceValue(func() string {
		content, _ := read()
		return fmt.Sprintf(`"%.12x"`, sha256.Sum256(content))
	})
	return func(c echo.Context) error {
		content, err := read()
		if err != nil {
			return err
		}
		header := c.Response().Header()
		header.Set("Content-Type", contentTypes[path.Ext(name)])
		header.Set("Content-Security-Policy", policy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cache-Control", "no-cache")
		header.Set("ETag", tag())
		http.ServeContent(c.Response(), c.Request(), name, time.Time{}, bytes.NewReader(content))
		return nil
	}
}

// forAnyOrigin lets any page import a module. Which pages may then call the API is still up to --cors-origin.
func forAnyOrigin(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if header := c.Response().Header(); header.Get(echo.HeaderAccessControlAllowOrigin) == "" {
			header.Set(echo.HeaderAccessControlAllowOrigin, "*")
		}
		return next(c)
	}
}
