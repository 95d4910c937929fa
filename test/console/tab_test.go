package console

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shopstream/test/servers"
	"shopstream/test/shoptest"
)

// tab is a page that is worked by keyboard. Any error in its console that the test did not expect fails the test.
type tab struct {
	t   *testing.T
	ctx context.Context

	mu       sync.Mutex
	expected []string
}

func newTab(t *testing.T) *tab {
	if testing.Short() {
		t.Skip("starts a browser")
	}
	b := &tab{t: t, ctx: servers.Browser(t)}
	listening, stop := context.WithCancel(b.ctx)
	messages := chromedp.Console(listening)
	var reading sync.WaitGroup
	reading.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			if message.Type == chromedp.ConsoleError || message.Type == chromedp.ConsoleException {
				assert.True(t, b.expects(message.Text), "in the browser's console: %s (%s:%d)", message.Text, message.URL, message.Line+1)
			}
		}
	})
	t.Cleanup(func() { stop(); reading.Wait() })
	_, err := chromedp.Call(b.ctx, emulation.SetLocaleOverride, emulation.SetLocaleOverrideParams{Locale: "en-US"})
	require.NoError(t, err)
	b.do(chromedp.EmulateViewport(1440, 900))
	return b
}

// signedIn follows the link that the demo prints.
func signedIn(t *testing.T, shop *shoptest.Shop) *tab {
	b := newTab(t)
	b.do(chromedp.Navigate(shop.URL + "/#key=" + shoptest.AdminKey))
	b.sees("h1", "Rankings")
	return b
}

// expect allows errors that hold a text from now on. Chromium logs each refused request as one.
func (b *tab) expect(text string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.expected = append(b.expected, text)
}

func (b *tab) expects(message string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.ContainsFunc(b.expected, func(text string) bool { return strings.Contains(message, text) })
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, steps...))
}

// call runs a JavaScript function in the page, and waits for its result.
func call[T any](b *tab, function string, arguments ...string) T {
	b.t.Helper()
	list, _ := json.Marshal(append([]string{}, arguments...))
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf("(%s)(...%s)", function, list), chromedp.EvalAwaitPromise))
	require.NoError(b.t, err)
	return result
}

// until waits for a function to return true, and otherwise fails with what the page says.
func (b *tab) until(function string, arguments ...string) {
	b.t.Helper()
	for deadline := time.Now().Add(time.Minute); !call[bool](b, function, arguments...); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("gave up waiting for %q; the page says:\n%s", arguments, call[string](b, "() => document.body.innerText"))
		}
	}
}

// sees waits for an element whose text has all the parts, in order. Any run of white space counts as one space.
func (b *tab) sees(selector string, parts ...string) {
	b.t.Helper()
	b.until(`(selector, ...parts) => [...document.querySelectorAll(selector)].some(element => {
		const text = element.innerText.replace(/\s+/g, " ");
		let from = 0;
		return parts.every(part => (from = text.indexOf(part, from)) >= 0 && (from += part.length));
	})`, append([]string{selector}, parts...)...)
}

// getsToast does something and waits for the toast that follows, however soon that goes away again.
func (b *tab) getsToast(action func(), text string) {
	b.t.Helper()
	call[bool](b, `() => {
		const toasts = document.getElementById("toasts"), shown = window.toasted = [];
		new MutationObserver(() => shown.push(toasts.innerText.replace(/\s+/g, " "))).observe(toasts, {childList: true});
		return true;
	}`)
	action()
	b.until(`text => toasted.some(shown => shown.includes(text))`, text)
}

func (b *tab) seesNo(selector string) {
	b.t.Helper()
	b.until(`selector => !document.querySelector(selector)`, selector)
}

// press focuses the link or button that has a name, in the dialog if one is open, and hits Enter.
func (b *tab) press(name string) {
	b.t.Helper()
	b.until(`name => {
		const controls = (document.querySelector("dialog[open]") ?? document).querySelectorAll("a[href], button:enabled");
		const control = [...controls].find(one => (one.ariaLabel ?? (one.querySelector(".name") ?? one).innerText.trim()) === name);
		control?.focus();
		return document.activeElement === control;
	}`, name)
	b.do(chromedp.KeyEvent(kb.Enter))
}

// fill takes the names of inputs, each followed by its value.
func (b *tab) fill(pairs ...string) {
	b.t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		b.until(`(name, value) => {
			const input = (document.querySelector("dialog[open]") ?? document).querySelector("[name=" + name + "]");
			if (!input || (input.value = value, input.value !== value)) return false;
			return input.dispatchEvent(new Event("change", {bubbles: true}));
		}`, pair...)
	}
}

// submit presses a dialog's button, and waits for it to close.
func (b *tab) submit(name string) {
	b.t.Helper()
	b.press(name)
	b.seesNo("dialog")
}

// open goes to a screen by the menu.
func (b *tab) open(screen string) {
	b.t.Helper()
	b.press(screen)
	b.sees("h1", screen)
}
