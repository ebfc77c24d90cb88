package langfuse

import "crypto/sha256"

// idSet remembers ids. It keeps a digest of each, since an id may be long, or be cut from a whole page.
type idSet map[[16]byte]struct{}

func idKey(id string) [16]byte {
	sum := sha256.Sum256([]byte(id))
	return [16]byte(sum[:16])
}

func (s idSet) has(id string) bool {
	_, has := s[idKey(id)]
	return has
}

// add reports whether id is new.
func (s idSet) add(id string) bool {
	before := len(s)
	s[idKey(id)] = struct{}{}
	return len(s) > before
}
