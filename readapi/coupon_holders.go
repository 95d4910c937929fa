package readapi

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"regexp"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"shopstream/domain"
	"shopstream/internal/reply"
	"shopstream/internal/sqldb"
	"shopstream/internal/web"
	"shopstream/projections/coupons"
)

// CouponHolder is an issued coupon, and who has it.
type CouponHolder struct {
	reply.UserCoupon
	Place      int64         `json:"place" doc:"1 for the first to get the coupon."`
	UserID     domain.UserID `json:"userId"`
	CustomerID string        `json:"customerId,omitempty" doc:"Left out for users who signed up by themselves, and for the erased."`
}

const (
	// holdersAtOnce is how many rows of a file are in memory, and holdersPatience how long a client has to take them.
	holdersAtOnce   = 2000
	holdersPatience = time.Minute
)

func (c Coupons) holdersRoute(api *web.API) {
	type input struct {
		web.ByID[domain.CouponID]
		web.Paging
		Format string `query:"format" enum:"json,csv" default:"json" doc:"CSV has every holder, whatever the page."`
	}
	type envelope = web.Envelope[web.Page[CouponHolder]]
	content := web.Text("text/csv")
	content["application/json"] = &huma.MediaType{Schema: api.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[envelope](), true, "")}

	web.HandleRaw(api, web.Route{
		Method: http.MethodGet, Path: "/api-admin/v1/coupons/{id}/issues", Callers: web.Admin,
		Tag: couponAdminTag, Summary: "List a coupon's holders", Doc: "In the order in which they won.", Refusals: []int{http.StatusNotFound},
	}, content, func(call *web.Call, in *input, w http.ResponseWriter) error {
		report, err := c.report(call, in.ID)
		if err != nil {
			return err
		}
		total := int(report.IssuedCount)
		if in.Format == "csv" {
			return c.exportHolders(call, w, in.ID, total)
		}
		holders, err := c.holders(call, in.ID, in.Offset(), min(in.Size, total-in.Offset()))
		if err != nil {
			return err
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(envelope{Meta: web.Success{Result: "SUCCESS"}, Data: web.PageOf(in.Paging, holders, total)})
		return nil
	})
}

func (c Coupons) holders(call *web.Call, coupon domain.CouponID, after, limit int) ([]CouponHolder, error) {
	var holdings []coupons.Holding
	err := c.Models.Read(call, coupons.Model, call.AtLeast, func(q sqldb.Querier) (err error) {
		holdings, err = coupons.Holders(call, q, coupon, after, limit)
		return err
	})
	if err != nil {
		return nil, err
	}
	users := make([]domain.UserID, len(holdings))
	for i, holding := range holdings {
		users[i] = holding.UserID
	}
	customerIDs, err := c.CustomerIDs(call, users)
	holders := make([]CouponHolder, len(holdings))
	for i, h := range holdings {
		holders[i] = CouponHolder{userCouponOf(h, call.Now(), call.Calendar()), h.Place, h.UserID, customerIDs[h.UserID]}
	}
	return holders, err
}

func (c Coupons) exportHolders(call *web.Call, w http.ResponseWriter, coupon domain.CouponID, total int) error {
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="coupon-%d-holders.csv"`, coupon))
	connection, file := http.NewResponseController(w), csv.NewWriter(w)
	defer func() { _ = connection.SetWriteDeadline(time.Time{}) }()
	_ = file.Write([]string{"place", "userCouponId", "userId", "customerId", "status", "issuedAt", "usedAt", "orderId", "orderRef"})
	for after := 0; after == 0 || after < total; after += holdersAtOnce {
		holders, err := c.holders(call, coupon, after, min(holdersAtOnce, total-after))
		if err != nil && after == 0 {
			w.Header().Del("Content-Disposition")
			return err
		}
		_ = connection.SetWriteDeadline(time.Now().Add(holdersPatience))
		// Only a broken connection tells the client that it has not got the whole file.
		if err != nil || file.WriteAll(holderRows(holders)) != nil {
			panic(http.ErrAbortHandler)
		}
	}
	return nil
}

func holderRows(holders []CouponHolder) [][]string {
	number := func(n int64) string {
		if n == 0 {
			return ""
		}
		return strconv.FormatInt(n, 10)
	}
	rows := make([][]string, len(holders))
	for i, h := range holders {
		rows[i] = []string{
			number(h.Place), number(int64(h.ID)), number(int64(h.UserID)), plainCell(h.CustomerID), h.Status,
			h.IssuedAt, h.UsedAt, number(int64(h.OrderID)), plainCell(h.OrderRef),
		}
	}
	return rows
}

// formulaStart also looks inside a cell, since some spreadsheets split a line at semicolons or tabs.
var formulaStart = regexp.MustCompile(`(^|[;\t\r\n])([ "]*[=+\-@＝＋－＠])`)

// plainCell puts an apostrophe before whatever a spreadsheet would run as a formula.
func plainCell(text string) string { return formulaStart.ReplaceAllString(text, "$1'$2") }
