package store

import (
	"context"
	"strings"
)

// A record of no farmer may be named "group/rest", so that a store can find its group without reading all of its kind.
const groupEnd = "/"

// GroupedName returns the name of a record in a group.
func GroupedName(group, rest string) string { return group + groupEnd + rest }

// Group returns the group that the key is in, or "".
func (k Key) Group() string {
	group, _, grouped := strings.Cut(k.Name, groupEnd)
	if !grouped || k.Farmer != "" {
		return ""
	}
	return group
}

// GroupScanner is a [State] with an index of the groups.
type GroupScanner interface {
	ScanGroup(ctx context.Context, kind Kind, group string, visit func(Record) error) error
}

// ScanGroup is [State.ScanRecords] for one group.
func ScanGroup(ctx context.Context, state State, kind Kind, group string, visit func(Record) error) error {
	if indexed, can := state.(GroupScanner); can {
		return indexed.ScanGroup(ctx, kind, group, visit)
	}
	return state.ScanRecords(ctx, kind, "", func(record Record) error {
		if record.Group() != group {
			return nil
		}
		return visit(record)
	})
}
