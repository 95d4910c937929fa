package domain

// BrandID is given out by BrandIDs.
type BrandID int64

// Brand groups products.
type Brand struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Deleted     bool   `json:"deleted,omitempty"`
}

var (
	Brands = byID[BrandID, Brand]("brand")
	// BrandNames leads to the brand that has a name now.
	BrandNames = byText[BrandID]("brand-name")
	BrandIDs   = Counter[BrandID]("brand")
)

// Find returns the brand unless it is deleted.
func (id BrandID) Find(s *State) (Brand, error) {
	brand, found := Brands.Get(s, id)
	if !found || brand.Deleted {
		return Brand{}, id.NotFound()
	}
	return brand, nil
}

// NotFound refuses a brand that is unknown or deleted.
func (id BrandID) NotFound() Refusal {
	return NotFound.Refuse("brand-not-found", "no brand has the id %d", id)
}

func init() {
	register[BrandCreated]()
	register[BrandChanged]()
	register[BrandDeleted]()
}

// BrandCreated adds a brand.
type BrandCreated struct {
	BrandID     BrandID `json:"brandId"`
	Name        string  `json:"name"`
	Description string  `json:"description,omitempty"`
}

func (BrandCreated) Type() string      { return "BrandCreated" }
func (e BrandCreated) Subject() string { return Brands.Key(e.BrandID) }
func (e BrandCreated) Evolve(s *State, _ Instant) {
	Brands.Put(s, e.BrandID, Brand{Name: e.Name, Description: e.Description})
	BrandNames.Put(s, e.Name, e.BrandID)
	BrandIDs.use(s, e.BrandID)
}

// BrandChanged holds the brand as it now is.
type BrandChanged BrandCreated

func (BrandChanged) Type() string      { return "BrandChanged" }
func (e BrandChanged) Subject() string { return Brands.Key(e.BrandID) }
func (e BrandChanged) Evolve(s *State, at Instant) {
	before, _ := Brands.Get(s, e.BrandID)
	BrandNames.Delete(s, before.Name)
	BrandCreated(e).Evolve(s, at)
}

// BrandDeleted deletes the brand and every product that it has, in one event however many they are.
type BrandDeleted struct {
	BrandID BrandID `json:"brandId"`
}

func (BrandDeleted) Type() string      { return "BrandDeleted" }
func (e BrandDeleted) Subject() string { return Brands.Key(e.BrandID) }
func (e BrandDeleted) Evolve(s *State, _ Instant) {
	Brands.Update(s, e.BrandID, func(brand *Brand) {
		BrandNames.Delete(s, brand.Name)
		brand.Deleted = true
	})
}
