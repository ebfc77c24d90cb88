// Package webtest drives Chromium for tests, as a person would. It reaches only 127.0.0.1 and files.
// A test fails if a page throws an exception, breaks its content security policy or opens a dialog.
package webtest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// patience bounds one step. It is long because CI machines are busy.
const patience = 90 * time.Second

// Browser is one tab. Its methods take CSS selectors, and end the test if they fail.
type Browser struct {
	t   *testing.T
	ctx context.Context
}

// Start opens a browser at desktop size until the test ends. Without Chromium, or under -short, it skips the test.
func Start(t *testing.T) *Browser {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil || testing.Short() {
		t.Skip("skipped: needs chromium on the PATH (apt-get install chromium fonts-noto-core), and no -short")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.StartTimeout(patience), chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-domain-reliability", true),
		chromedp.Flag("no-pings", true),
		// The browser's own toolbar, and a new frame for each page, cost more than the pages do.
		chromedp.Flag("kiosk", true),
		chromedp.Flag("disable-features", "site-per-process,Translate,RenderDocument,PreloadTopChromeWebUI,InitialWebUI,"+
			"WebUIOmniboxPopup,WebUIOmniboxAimPopup,AutofillServerCommunication,OptimizationHints,MediaRouter"),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(allocator)
	var watchers sync.WaitGroup
	t.Cleanup(func() { closeTab(); stop(); watchers.Wait() })
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("start %s: %v", program, err)
	}
	messages := chromedp.Console(ctx)
	dialogs := chromedp.Events(ctx, page.JavascriptDialogOpening)
	watchers.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			// A page that answers 4xx is logged as a network error, and tests ask for such pages.
			if message.IsException() || message.Type == "error" && message.Source != "network" {
				t.Errorf("the browser complains: %s", message)
			}
		}
	})
	watchers.Go(func() {
		for _, err := range dialogs {
			if err == nil {
				t.Error("the page opened a dialog")
				closeTab()
			}
			return
		}
	})
	b := &Browser{t, ctx}
	b.Desktop()
	b.Dark(false)
	return b
}

func step[T any](b *Browser, what string, do func(context.Context) (T, error)) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	result, err := do(ctx)
	if err != nil {
		b.t.Fatalf("%s: %v", what, err)
	}
	return result
}

func run[T any](b *Browser, what string, action chromedp.Action[T]) T {
	b.t.Helper()
	return step(b, what, func(ctx context.Context) (T, error) { return chromedp.Run(ctx, action) })
}

func (b *Browser) load(what string, action chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	step(b, what, func(ctx context.Context) (chromedp.Void, error) {
		_, err := chromedp.RunResponse(ctx, action)
		return chromedp.Void{}, err
	})
}

// Open goes to an address.
func (b *Browser) Open(url string) { b.t.Helper(); run(b, "open "+url, chromedp.Navigate(url)) }

// Click clicks something that leaves the page where it is.
func (b *Browser) Click(selector string) {
	b.t.Helper()
	run(b, "click "+selector, chromedp.Click(chromedp.CSS(selector)))
}

// Follow clicks a link or button once the page has settled, and waits for the next page.
func (b *Browser) Follow(selector string) {
	b.t.Helper()
	Eval[bool](b, "document.getAnimations().forEach((animation) => animation.finish()); true")
	b.load("follow "+selector, chromedp.Click(chromedp.CSS(selector)))
}

// press sends each letter with its key, as a keyboard does. chromedp sends it apart, where a page cannot cancel it.
func press(keys string) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, tab *chromedp.Target) error {
		for _, key := range keys {
			events := kb.Encode(key)
			down := events[0]
			letter := events[1]
			up := events[len(events)-1]
			down.Text = letter.Text
			for _, event := range []*input.DispatchKeyEventParams{down, up} {
				if _, err := cdp.Call(ctx, tab, input.DispatchKeyEvent, *event); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// Press types keys wherever the focus is.
func (b *Browser) Press(keys string) { b.t.Helper(); run(b, "press "+keys, press(keys)) }

// PressToLeave is [Browser.Press] for keys that lead to another page, for which it waits. Enter is "\r".
func (b *Browser) PressToLeave(keys string) {
	b.t.Helper()
	b.load("press "+strconv.Quote(keys), press(keys))
}

// Paste adds text to a field at once, which is much quicker than typing it.
func (b *Browser) Paste(selector, text string) {
	b.t.Helper()
	script := fmt.Sprintf(`document.querySelector(%q).focus(); document.execCommand("insertText", false, %q)`, selector, text)
	if !Eval[bool](b, script) {
		b.t.Fatalf("%s takes no text", selector)
	}
}

// Type adds text to a field.
func (b *Browser) Type(selector, text string) {
	b.t.Helper()
	run(b, "type in "+selector, chromedp.SendKeys(chromedp.CSS(selector), text))
}

// Text returns what the first such element shows.
func (b *Browser) Text(selector string) string {
	b.t.Helper()
	return Eval[string](b, "document.querySelector("+strconv.Quote(selector)+").innerText")
}

// Eval returns the value of a JavaScript expression.
func Eval[T any](b *Browser, expression string) T {
	b.t.Helper()
	return run(b, expression, chromedp.Evaluate[T](expression))
}

// Desktop makes the window 1280 by 900.
func (b *Browser) Desktop() { b.t.Helper(); run(b, "resize", chromedp.EmulateViewport(1280, 900)) }

// Phone makes the window a touch screen of 360 by 740.
func (b *Browser) Phone() {
	b.t.Helper()
	run(b, "resize", chromedp.EmulateViewport(360, 740, chromedp.EmulateMobile, chromedp.EmulateTouch))
}

// Dark sets the system's theme.
func (b *Browser) Dark(on bool) {
	b.t.Helper()
	theme := &emulation.MediaFeature{Name: "prefers-color-scheme", Value: "light"}
	if on {
		theme.Value = "dark"
	}
	step(b, "set the theme", func(ctx context.Context) (any, error) {
		return chromedp.Call(
			ctx,
			emulation.SetEmulatedMedia,
			emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{theme}},
		)
	})
}

// Look fails the test if the page has lost its styles or scrolls sideways. If DREAMER_SCREENSHOTS
// names a folder, it also saves the page there as NAME.png.
func (b *Browser) Look(name string) {
	b.t.Helper()
	if margin := Eval[string](b, "getComputedStyle(document.body).margin"); margin != "0px" {
		b.t.Errorf("%s: the style sheet is not in force", name)
	}
	if over := Eval[int](b, "document.documentElement.scrollWidth - document.documentElement.clientWidth"); over > 0 {
		b.t.Errorf("%s is %d pixels wider than the window", name, over)
	}
	if folder := os.Getenv("DREAMER_SCREENSHOTS"); folder != "" {
		if err := os.WriteFile(
			filepath.Join(folder, name+".png"),
			run(b, "screenshot", chromedp.FullScreenshot(100)),
			0o600,
		); err != nil {
			b.t.Fatal(err)
		}
	}
}
