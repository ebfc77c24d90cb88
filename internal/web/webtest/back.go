package webtest

import "github.com/chromedp/chromedp"

// Back goes to the page before, as the browser's button does.
func (b *Browser) Back() {
	b.t.Helper()
	run(b, "go back", chromedp.NavigateBack())
}
