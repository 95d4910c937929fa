package domain

// A shop that is given no settings gets these.
const (
	DefaultTimeZone = "Asia/Seoul"
	DefaultCurrency = "KRW"
)

// Shop is what holds for the whole log.
type Shop struct {
	ID       string  `json:"id"`
	TimeZone string  `json:"timeZone"`
	Currency string  `json:"currency"`
	Weights  Weights `json:"weights"`
	// HasAmounts fixes the currency, since stored amounts would otherwise change their meaning.
	HasAmounts bool `json:"hasAmounts,omitempty"`
}

// Settings are the parts of a Shop that an admin can change, beside its weights.
type Settings struct {
	TimeZone string `json:"timeZone" example:"Europe/London"`
	Currency string `json:"currency" example:"GBP"`
}

// Settings are as they now are.
func (s Shop) Settings() Settings { return Settings{s.TimeZone, s.Currency} }

// ShopKey is where the Shop is stored.
const ShopKey = "shop"

var shops = Table[struct{}, Shop]{func(struct{}) string { return ShopKey }}

// Shop returns the shop, if it has been opened.
func (s *State) Shop() (Shop, bool) { return shops.Get(s, struct{}{}) }

func (s *State) noteAmount(amount Money) {
	if amount == 0 {
		return
	}
	if shop, _ := s.Shop(); !shop.HasAmounts {
		shop.HasAmounts = true
		shops.Put(s, struct{}{}, shop)
	}
}

func init() {
	register[ShopOpened]()
	register[SettingsChanged]()
	register[WeightsChanged]()
}

// ShopOpened is the first event of every log.
type ShopOpened struct {
	ShopID   string  `json:"shopId"`
	TimeZone string  `json:"timeZone"`
	Currency string  `json:"currency"`
	Weights  Weights `json:"weights"`
}

func (ShopOpened) Type() string    { return "ShopOpened" }
func (ShopOpened) Subject() string { return ShopKey }
func (e ShopOpened) Evolve(s *State, _ Instant) {
	shops.Put(s, struct{}{}, Shop{ID: e.ShopID, TimeZone: e.TimeZone, Currency: e.Currency, Weights: e.Weights})
}

// SettingsChanged holds both settings as they now are.
type SettingsChanged Settings

func (SettingsChanged) Type() string    { return "SettingsChanged" }
func (SettingsChanged) Subject() string { return ShopKey }
func (e SettingsChanged) Evolve(s *State, _ Instant) {
	shops.Update(s, struct{}{}, func(shop *Shop) { shop.TimeZone, shop.Currency = e.TimeZone, e.Currency })
}

// WeightsChanged holds all the weights as they now are.
type WeightsChanged struct {
	Weights Weights `json:"weights"`
}

func (WeightsChanged) Type() string    { return "WeightsChanged" }
func (WeightsChanged) Subject() string { return ShopKey }
func (e WeightsChanged) Evolve(s *State, _ Instant) {
	shops.Update(s, struct{}{}, func(shop *Shop) { shop.Weights = e.Weights })
}
