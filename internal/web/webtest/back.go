package webtest

import "github.com/chromedp/chromedp"

// Back goes to the page before, as the browser's button does.
func (b *Browser) Back() {
	b.t.Helper()
	run(b, "go back", chromedp.NavigateBack())
}

// RunToLeave runs a JavaScript expression that loads a page, and waits for that.
func (b *Browser) RunToLeave(expression string) {
	b.t.Helper()
	b.load(expression, chromedp.Evaluate[chromedp.Void]("setTimeout(() => "+expression+")"))
}
