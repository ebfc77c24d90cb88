package dates

// SameDay reports whether two claims name one day. Either may leave out the year.
func (c Claim) SameDay(other Claim) bool {
	sameYear := c.year == other.year || c.year == 0 || other.year == 0
	return c.day != 0 && c.month != 0 && c.day == other.day && c.month == other.month && sameYear
}
