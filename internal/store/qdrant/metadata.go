package qdrant

import (
	"context"
	"regexp"
	"slices"
	"strings"

	pb "github.com/qdrant/go-client/qdrant"

	"github.com/amulmemory/amul-memory/internal/store"
)

const (
	metadataPrefix = "metadata."
	// maxKeyIndexes bounds what a model that invents keys can cost the server.
	maxKeyIndexes = 32
)

var (
	plainKey = regexp.MustCompile(`^\w+$`)
	// hiddenKey matches the keys that the bot never shows, and so never filters on.
	hiddenKey = regexp.MustCompile(`^(mobile|phone)$|_(id|number|no|tag)$`)
)

// filterKey returns the metadata key that a key doc offers to the bot's filters, or "".
func filterKey(fields payload) string {
	key := fields["key_name"].GetStringValue()
	if fields[typeField].GetStringValue() != store.TypeKeyDoc || !plainKey.MatchString(key) || hiddenKey.MatchString(key) {
		return ""
	}
	return key
}

// missingKeyIndexes returns the indexes that the keys lack, as far as there is room for them.
func missingKeyIndexes(info *pb.CollectionInfo, keys []string) []index {
	room := maxKeyIndexes
	for field := range info.GetPayloadSchema() {
		if strings.HasPrefix(field, metadataPrefix) {
			room--
		}
	}
	var wanted []index
	for _, key := range slices.Sorted(slices.Values(keys)) {
		wanted = append(wanted, index{metadataPrefix + key, pb.FieldType_FieldTypeKeyword})
	}
	missing := missingIndexes(info, wanted)
	return missing[:min(len(missing), max(room, 0))]
}

// indexNewKeys asks for an index for each key doc among the points. It does not wait for one, and a refusal
// stops no memory from being written: [Store.Differences] reports what is missing.
func (c *collection) indexNewKeys(ctx context.Context, points []*pb.PointStruct) error {
	var keys []string
	for _, p := range points {
		if key := filterKey(p.GetPayload()); key != "" {
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 {
		return nil
	}
	info, err := c.info(ctx)
	if err != nil {
		return err
	}
	for _, want := range missingKeyIndexes(info, keys) {
		_, _ = c.server.index(ctx, &pb.CreateFieldIndexCollection{
			CollectionName:   c.name,
			FieldName:        want.field,
			FieldType:        &want.kind,
			FieldIndexParams: want.params(),
			Ordering:         strong(),
		})
	}
	return nil
}

func (c *collection) filterKeys(ctx context.Context) (keys []string, err error) {
	err = c.scan(ctx, []clause{equals(typeField, store.TypeKeyDoc)}, false, 0, func(p *pb.RetrievedPoint) error {
		if key := filterKey(p.GetPayload()); key != "" {
			keys = append(keys, key)
		}
		return nil
	})
	return keys, err
}
