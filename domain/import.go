package domain

// Import is one set of activity files. The same rows always have the same id, so a rerun goes on with it.
type Import struct {
	// Its facts that still stand lie after After and, unless it is Open, no later than Through.
	After   Position `json:"after"`
	Through Position `json:"through,omitempty"`
	Open    bool     `json:"open,omitempty"`
	Undone  bool     `json:"undone,omitempty"`
}

// ImportedFile is how a file was last read, and by which import.
type ImportedFile struct {
	ImportID string `json:"importId"`
	// Reading stands for the columns and options that gave the rows their meaning.
	Reading string `json:"reading"`
}

var (
	Imports = byText[Import]("import")
	// ImportedFiles is keyed by a hash of the file's bytes.
	ImportedFiles = byText[ImportedFile]("import-file")
	// AnyRetracted has its one row once any fact has been retracted.
	AnyRetracted = Table[struct{}, bool]{func(struct{}) string { return "import-retracted" }}
	// RetractedNames holds the names that came from retracted facts. The next import may replace them.
	RetractedNames = byID[ProductID, string]("import-name")
)

func init() {
	register[ImportStarted]()
	register[FileImported]()
	register[ImportEnded]()
	register[ActivityRetracted]()
	register[ImportUndone]()
	register[RetractedNameSettled]()
}

// ImportStarted comes with an import's first new facts, which follow the position After.
type ImportStarted struct {
	ImportID string   `json:"importId"`
	After    Position `json:"after"`
}

func (ImportStarted) Type() string      { return "ImportStarted" }
func (e ImportStarted) Subject() string { return Imports.Key(e.ImportID) }
func (e ImportStarted) Evolve(s *State, _ Instant) {
	now := Import{After: e.After, Open: true}
	if before, known := Imports.Get(s, e.ImportID); known && !before.Undone {
		now.After = before.After
	}
	Imports.Put(s, e.ImportID, now)
}

// FileImported names one file of an import.
type FileImported struct {
	ImportedFile
	Name string `json:"name"`
	Hash string `json:"hash"`
}

func (FileImported) Type() string                 { return "FileImported" }
func (e FileImported) Subject() string            { return Imports.Key(e.ImportID) }
func (e FileImported) Evolve(s *State, _ Instant) { ImportedFiles.Put(s, e.Hash, e.ImportedFile) }

// ImportEnded says where an import's facts end: it has finished, or was interrupted and is now to be undone.
type ImportEnded struct {
	ImportID string   `json:"importId"`
	Through  Position `json:"through"`
}

func (ImportEnded) Type() string      { return "ImportEnded" }
func (e ImportEnded) Subject() string { return Imports.Key(e.ImportID) }
func (e ImportEnded) Evolve(s *State, _ Instant) {
	Imports.Update(s, e.ImportID, func(i *Import) { i.Through, i.Open = e.Through, false })
}

// ActivityRetracted takes back the fact at a position. It occurs when that fact did. Likes are left to its Opposite.
type ActivityRetracted struct {
	Position Position         `json:"position"`
	Fact     ActivityRecorded `json:"fact"`
	// Name is set if the fact gave its product that name.
	Name string `json:"name,omitempty"`
}

func (ActivityRetracted) Type() string      { return "ActivityRetracted" }
func (e ActivityRetracted) Subject() string { return e.Fact.Subject() }
func (e ActivityRetracted) Evolve(s *State, _ Instant) {
	if noted, _ := AnyRetracted.Get(s, struct{}{}); !noted {
		AnyRetracted.Put(s, struct{}{}, true)
	}
	if e.Name != "" {
		RetractedNames.Put(s, e.Fact.ProductID, e.Name)
	}
}
func (e ActivityRetracted) Tallies(at Instant, count func(ProductID, Instant, Tally)) {
	if _, has := e.Opposite(); !has {
		count(e.Fact.ProductID, at, e.Fact.Tally().Negated())
	}
}

// Opposite is the unlike that takes back a like, or the reverse, so like counts need know nothing of retractions.
func (e ActivityRetracted) Opposite() (fact ActivityRecorded, has bool) {
	fact = ActivityRecorded{ProductID: e.Fact.ProductID, Kind: Like, Quantity: e.Fact.Quantity}
	if e.Fact.Kind == Like {
		fact.Kind = Unlike
	}
	return fact, e.Fact.Kind == Like || e.Fact.Kind == Unlike
}

// ImportUndone says that every fact of an import has been retracted.
type ImportUndone struct {
	ImportID string `json:"importId"`
}

func (ImportUndone) Type() string      { return "ImportUndone" }
func (e ImportUndone) Subject() string { return Imports.Key(e.ImportID) }
func (e ImportUndone) Evolve(s *State, _ Instant) {
	Imports.Update(s, e.ImportID, func(i *Import) { i.Undone = true })
}

// RetractedNameSettled says that a product's name no longer rests on a retracted fact.
type RetractedNameSettled struct {
	ProductID ProductID `json:"productId"`
}

func (RetractedNameSettled) Type() string                 { return "RetractedNameSettled" }
func (e RetractedNameSettled) Subject() string            { return Products.Key(e.ProductID) }
func (e RetractedNameSettled) Evolve(s *State, _ Instant) { RetractedNames.Delete(s, e.ProductID) }
