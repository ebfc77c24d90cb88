package keys

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/storetest"
	"github.com/amulmemory/amul-memory/internal/web"
)

type watched struct {
	store.State
	writes  int
	written strings.Builder
	outage  error
}

func (w *watched) PutRecords(ctx context.Context, records []store.Record) error {
	w.writes++
	for _, record := range records {
		w.written.Write(record.Data)
	}
	return w.State.PutRecords(ctx, records)
}

func (w *watched) ScanRecords(ctx context.Context, kind store.Kind, farmer string, visit func(store.Record) error) error {
	return errors.Join(w.outage, w.State.ScanRecords(ctx, kind, farmer, visit))
}

func TestAKeysLife(t *testing.T) {
	ctx := t.Context()
	db := storetest.InMemory()
	if err := db.Create(ctx, 4); err != nil {
		t.Fatal(err)
	}
	state := &watched{State: db}
	now := time.Date(2026, 10, 1, 0, 0, 0, 0, time.UTC)
	request := Request{Name: "meena", Role: "staff"}
	for n := range farmersPerRecord + 1 {
		request.Farmers = append(request.Farmers, fmt.Sprint(9000000000+n))
	}
	old, oldToken, _ := Add(ctx, state, now, request)
	_, newToken, _ := Add(ctx, state, now, request)
	if _, _, err := Add(ctx, state, now, request); !errors.Is(err, fault.ErrInput) {
		t.Errorf("a third key gave %v", err)
	}
	if stored := state.written.String(); strings.Contains(stored, oldToken) || strings.Contains(stored, `"9000000001"`) {
		t.Error("a token or a farmer's id is stored")
	}

	ring := NewRing(state, func() time.Time { return now }, slog.New(slog.DiscardHandler))
	holder := func(token string) web.Caller {
		caller, _ := ring.Holder(ctx, web.HashOf(token))
		return caller
	}
	state.writes = 0
	for range 100 {
		now = now.Add(time.Second)
		if caller := holder(oldToken); !caller.Covers("9000020000") || caller.Covers("9000020001") {
			t.Fatal("the key has the wrong farmers")
		}
	}
	all, _ := List(ctx, state)
	if state.writes != 1 || all[0].LastUsed.IsZero() == all[1].LastUsed.IsZero() {
		t.Errorf("100 uses of one key made %d writes, and left %+v", state.writes, all)
	}

	if _, err := Revoke(ctx, state, now, "meena", old.ID); err != nil {
		t.Fatal(err)
	}
	now = now.Add(trustTime)
	if holder(oldToken).Role != 0 || holder(newToken).Role != web.Staff {
		t.Error("revoking by id did not end just that key")
	}
	state.outage = errors.New("down")
	now = now.Add(trustTime)
	if holder(newToken).Role != 0 {
		t.Error("a key is trusted while its revocation could not be seen")
	}
}

func TestFarmersFiles(t *testing.T) {
	for _, content := range []string{
		"9000000001\n9000000002",
		"# Kaira, 2026\r\n+91 90000 00001 \r\n\r\n૯૦૦૦૦૦૦૦૦૨\r\n9000000001\r\n",
		"Farmer ID\r'9000000001\r9000000002.0\r",
		"sep=;\nname;Mobile No.\n\"Patel, A\";9000000001\nB;\"9000000002\"\n;\n",
		"Kaira union\n\nphone\n９０００００００01\n9000000002",
		"9000000001,,\n\u200e9000000002,,\n",
	} {
		if got, err := parseFarmers(content); !slices.Equal(got, []string{"9000000001", "9000000002"}) {
			t.Errorf("%q gave %q, %v", content, got, err)
		}
	}
	for content, want := range map[string]string{
		"\n":                       "no farmer",
		"9000000001\nTotal\n":      "among phone numbers",
		"9000000001\n900000002\n":  "among phone numbers",
		"phone\n":                  "no farmer",
		"9000000001\n9.19E+11\n":   "line 2: a spreadsheet",
		"9000000001,9000000002":    "2 columns",
		"9000000001 9000000002":    "not one",
		"farmer,phone\na,90000001": "head their column",
		"PK\x03\x04\x00":           "not plain text",
	} {
		if _, err := parseFarmers(content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", content, err)
		}
	}
}

func TestTheSecretOutlastsItsKey(t *testing.T) {
	ctx := t.Context()
	db := storetest.InMemory()
	now := time.Date(2026, 10, 1, 0, 0, 0, 0, time.UTC)
	created := db.Create(ctx, 4)
	_, token, added := Add(ctx, db, now, Request{Name: "zeel", Role: "read"})
	before, read := Secret(ctx, db)
	_, revoked := Revoke(ctx, db, now, "zeel", "")
	_, _, addedAnother := Add(ctx, db, now.Add(time.Hour), Request{Name: "amit", Role: "read"})
	after, readAgain := Secret(ctx, db)
	if err := errors.Join(created, added, read, revoked, addedAnother, readAgain); err != nil {
		t.Fatal(err)
	}
	if after != before || strings.Contains(token, before) {
		t.Errorf("the secret was %q, and is %q", before, after)
	}
}
