package commands

import (
	"cmp"

	"shopstream/domain"
)

// SavedBrand is a brand as a command left it.
type SavedBrand domain.BrandCreated

func checkBrand(name, description *string) error {
	return cmp.Or(
		ifNamed(name, func(name string) error { return domain.CheckName("name", name) }),
		ifNamed(description, checkDescription),
	)
}

// checkBrandNameFree keeps names unique, since a catalogue file knows its brands by name alone.
func checkBrandNameFree(s *domain.State, name string) error {
	if owner, taken := domain.BrandNames.Get(s, name); taken {
		return domain.Conflict.Refuse("brand-name-taken", "brand %d is already called %q", owner, name)
	}
	return nil
}
