package console

import "strconv"

// pager is one page of a list. From and To count from 1; Previous and Next are addresses, or empty.
type pager struct {
	Number         int
	From, To       int
	Total          int
	Previous, Next string
}

// paged returns the page that the request names, or the nearest that there is.
func paged[T any](v *visit, items []T, size int) ([]T, pager) {
	asked, _ := strconv.Atoi(v.FormValue("page"))
	last := max(1, (len(items)+size-1)/size)
	p := pager{Number: min(max(asked, 1), last), Total: len(items)}
	p.From = (p.Number-1)*size + 1
	p.To = min(p.Number*size, len(items))
	if p.Number > 1 {
		p.Previous = v.With("page", strconv.Itoa(p.Number-1))
	}
	if p.Number < last {
		p.Next = v.With("page", strconv.Itoa(p.Number+1))
	}
	return items[p.From-1 : p.To], p
}
