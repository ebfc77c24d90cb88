package source

import "hash/maphash"

// idSet remembers ids by a 128-bit hash each. Its zero value is empty.
type idSet struct{ hashes map[[2]uint64]struct{} }

var idSeeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

func hashID(id string) [2]uint64 {
	return [2]uint64{maphash.String(idSeeds[0], id), maphash.String(idSeeds[1], id)}
}

func (s *idSet) has(id string) bool {
	_, has := s.hashes[hashID(id)]
	return has
}

// add reports whether id is new.
func (s *idSet) add(id string) bool {
	if s.hashes == nil {
		s.hashes = map[[2]uint64]struct{}{}
	}
	before := len(s.hashes)
	s.hashes[hashID(id)] = struct{}{}
	return len(s.hashes) > before
}

func (s *idSet) len() int { return len(s.hashes) }
