package store

// The kinds of record that make up a named key.
const (
	KindKey        Kind = "key"
	KindKeyFarmers Kind = "key_farmers"
	KindKeyUsed    Kind = "key_used"
	KindKeyRevoked Kind = "key_revoked"
)

// IsKey reports whether records of this kind decide who may use the server.
// They must not travel in exports, or a file could plant a key or revive one.
func (k Kind) IsKey() bool {
	return k == KindKey || k == KindKeyFarmers || k == KindKeyUsed || k == KindKeyRevoked
}
