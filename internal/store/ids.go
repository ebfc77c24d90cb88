package store

import (
	"strconv"

	"github.com/google/uuid"
)

// The values of a payload's "type". The reply bot shows a farmer any point of a type it does not know.
const (
	TypeMemory   = "memory"
	TypeChunk    = "memory_chunk"
	TypeProfile  = "profile_record"
	TypeSettings = "settings"
	TypeKeyDoc   = "key_doc"
	// TypeCheckpoint is bookkeeping that the earlier Python service left among the memories.
	TypeCheckpoint = "worker_checkpoint"
)

// InternalTypes lists the types that are not memories. A point of any other type, or of none, is one.
func InternalTypes() []string {
	return []string{TypeChunk, TypeProfile, TypeSettings, TypeKeyDoc, TypeCheckpoint}
}

// DeriveID returns the UUIDv5 of name in the URL namespace, as the reply bot derives its fixed ids.
func DeriveID(name string) string { return uuid.NewSHA1(uuid.NameSpaceURL, []byte(name)).String() }

// SettingsID is the id of the point that holds a farmer's reply-use flag.
func SettingsID(farmer string) string { return DeriveID("amul-memory-settings:" + farmer) }

// ProfileID is the id of a farmer's standing record.
func ProfileID(farmer string) string { return DeriveID("amul-memory-profile:" + farmer) }

// KeyDocID is the id of the point that describes a metadata key.
func KeyDocID(key string) string { return DeriveID("amul-memory-keydoc:" + key) }

// MatterID is the id of the matter whose first version has the given id.
func MatterID(firstVersion string) string { return DeriveID("amul-memory-matter:" + firstVersion) }

// StatementID is the id of the statement that the given version adds.
func StatementID(version string) string { return DeriveID("amul-memory-statement:" + version) }

// ClosedPartID is the id of the version that closes an account when the given continuation starts.
func ClosedPartID(continuation string) string { return DeriveID("amul-memory-closed:" + continuation) }

// ChunkID is the id that we give a chunk. Other programs choose others, so find chunks by episode_id.
func ChunkID(memory string, number int) string {
	return DeriveID("amul-memory-chunk:" + memory + ":" + strconv.Itoa(number))
}
