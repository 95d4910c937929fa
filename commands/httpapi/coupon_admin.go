package httpapi

import (
	"cmp"
	"net/http"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/internal/reply"
	"shopstream/internal/web"
)

// CouponSupply says when a coupon can be had, and how many of it.
type CouponSupply struct {
	MinOrderAmount *domain.Money `json:"minOrderAmount,omitempty" doc:"The least order total, inclusive."`
	TotalQuantity  *int64        `json:"totalQuantity,omitempty" example:"1000" doc:"By default there is no limit. It cannot go below what is issued."`
	StartsAt       *web.Moment   `json:"startsAt,omitempty" doc:"The first instant at which it can be had. By default at once."`
	Paused         *bool         `json:"paused,omitempty"`
}

// NewCoupon is the body that creates a coupon.
type NewCoupon struct {
	Name      string              `json:"name" example:"Launch week"`
	Type      domain.DiscountType `json:"type" enum:"FIXED,RATE" example:"RATE"`
	Value     int64               `json:"value" example:"10" doc:"FIXED: an amount in the minor unit. RATE: 1 to 100 per cent."`
	ExpiredAt web.Moment          `json:"expiredAt" doc:"The first instant at which it can be neither had nor spent."`
	CouponSupply
}

// CouponEdit changes what it names.
type CouponEdit struct {
	Name      *string              `json:"name,omitempty"`
	Type      *domain.DiscountType `json:"type,omitempty" enum:"FIXED,RATE"`
	Value     *int64               `json:"value,omitempty"`
	ExpiredAt *web.Moment          `json:"expiredAt,omitempty"`
	CouponSupply
	Unlimited bool `json:"unlimited,omitempty" doc:"Takes the totalQuantity away."`
}

func (e CouponEdit) fields() (commands.CouponFields, error) {
	fields := commands.CouponFields{
		Name: e.Name, Kind: e.Type, Value: e.Value, MinOrderAmount: e.MinOrderAmount,
		TotalQuantity: e.TotalQuantity, Unlimited: e.Unlimited, Paused: e.Paused,
	}
	var badStart, badExpiry error
	if e.StartsAt != nil {
		fields.StartsAt, badStart = &e.StartsAt.Instant, e.StartsAt.Check("startsAt")
	}
	if e.ExpiredAt != nil {
		fields.ExpiredAt, badExpiry = &e.ExpiredAt.Instant, e.ExpiredAt.Check("expiredAt")
	}
	return fields, cmp.Or(badStart, badExpiry)
}

// CouponAdmin adds the routes that create, change and delete coupons.
func CouponAdmin(api *web.API, writer *commands.Writer) {
	const tag = "Coupons admin"
	// An edit shows in this process's public reads by the time its reply arrives.
	show := func() { api.ShowFrom(api.Shop.KnownHead()) }
	save := func(call *web.Call, command commands.Command[domain.Coupon]) (reply.AdminCoupon, error) {
		defer show()
		coupon, err := run(call, writer, command)
		return reply.AdminCouponOf(coupon, call.Now(), call.Calendar()), err
	}

	web.Handle(api, web.Route{
		Method: http.MethodPost, Path: "/api-admin/v1/coupons", Callers: web.Admin, Status: http.StatusCreated,
		Tag: tag, Summary: "Create a coupon",
		Example: `{"name":"Launch week","type":"RATE","value":10,"totalQuantity":1000,"expiredAt":"2099-01-01T00:00:00+09:00"}`,
	}, func(call *web.Call, in *struct{ Body NewCoupon }) (reply.AdminCoupon, error) {
		body := &in.Body
		fields, err := CouponEdit{&body.Name, &body.Type, &body.Value, &body.ExpiredAt, body.CouponSupply, false}.fields()
		if err != nil {
			return reply.AdminCoupon{}, err
		}
		return save(call, commands.CreateCoupon{CouponFields: fields})
	})

	type change struct {
		web.ByID[domain.CouponID]
		Body CouponEdit
	}
	web.Handle(api, web.Route{
		Method: http.MethodPut, Path: "/api-admin/v1/coupons/{id}", Callers: web.Admin,
		Tag: tag, Summary: "Change a coupon", Refusals: []int{http.StatusNotFound},
		Example: `{"totalQuantity":2000}`,
		Doc:     "Every request after the reply meets the change, on any process. Coupons already issued keep their terms.",
	}, func(call *web.Call, in *change) (reply.AdminCoupon, error) {
		fields, err := in.Body.fields()
		if err != nil {
			return reply.AdminCoupon{}, err
		}
		return save(call, commands.ChangeCoupon{CouponID: in.ID, CouponFields: fields})
	})

	web.Handle(api, web.Route{
		Method: http.MethodDelete, Path: "/api-admin/v1/coupons/{id}", Callers: web.Admin,
		Tag: tag, Summary: "Delete a coupon", Doc: "Coupons already issued stay good.", Refusals: []int{http.StatusNotFound},
	}, func(call *web.Call, in *web.ByID[domain.CouponID]) (struct{}, error) {
		defer show()
		return run(call, writer, commands.DeleteCoupon{CouponID: in.ID})
	})
}
