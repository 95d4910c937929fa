package files

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Field is a meaning that a column can have.
type Field uint8

// The fields of activity files, then those that only catalogue files have.
const (
	SKU Field = iota
	Name
	Price
	CurrencyCode

	Type
	Quantity
	Total
	Date
	Time
	EventID
	Order
	Customer
	Session
	Store

	Stock
	Brand
	Category
	ImageURL
	Description
	Hidden
	Visible

	fieldCount
)

var fieldNames = [fieldCount]string{
	"sku", "name", "price", "currency",
	"type", "quantity", "total", "date", "time", "eventId", "order", "customer", "session", "store",
	"stockQuantity", "brand", "category", "imageUrl", "description", "hidden", "visible",
}

func (f Field) String() string { return fieldNames[f] }

// Layout lists the fields of one kind of file with the usual names of their columns, the surest first.
// A column goes to the first field that wants it.
type Layout []usualNames

type usualNames struct {
	field Field
	names []string
}

func names(field Field, list ...string) usualNames {
	return usualNames{field, strings.Fields(strings.Join(list, " "))}
}

const (
	skuNames = `sku variantsku lineitemsku productsku itemsku sellersku skucode skuid stockcode productcode itemcode
		productid itemid articleid itemnumber itemno productnumber productno articlenumber partnumber asin
		상품코드 상품번호 품목코드 제품코드`
	nameNames  = "productname itemname lineitemname producttitle itemtitle 상품명 제품명 품목명 name title"
	priceNames = `unitprice lineitemprice variantprice priceeach priceperunit price productprice sellingprice
		regularprice retailprice saleprice 단가 판매가 판매단가 판매가격 가격`
	currencyNames = "currency currencycode 통화"
)

// ActivityLayout describes files of views, likes, orders and refunds.
var ActivityLayout = Layout{
	names(SKU, skuNames, "item product"),
	names(Name, nameNames, "description productdescription itemdescription product item"),
	names(Type, `eventtype behaviortype behaviourtype actiontype activitytype transactiontype interactiontype type
		event eventname behavior behaviour action activity interaction kind 유형`),
	names(Quantity, `quantity qty lineitemquantity quantityordered quantitypurchased quantitysold qtyordered qtysold
		orderquantity orderqty itemquantity productquantity units unitssold count 수량 주문수량 판매수량`),
	names(Price, priceNames),
	names(Total, `linetotal lineamount itemtotal itemrevenue revenue netsales sales salesamount totalprice totalamount
		total amount 금액 판매금액 결제금액`),
	names(CurrencyCode, currencyNames),
	names(Date, `orderdate invoicedate eventdate transactiondate purchasedate saledate salesdate date
		주문일 주문일자 결제일 날짜 일자`),
	names(Time, `occurredat timestamp eventtime eventtimestamp datetime ts orderedat ordertime transactiontime time
		createdat 주문일시 결제일시 일시 시간`),
	names(EventID, "eventid"),
	names(Order, `orderid ordernumber orderno orderref invoiceno invoicenumber invoiceid invoice transactionid
		transactionno receiptid receiptno receiptnumber amazonorderid order 주문번호`),
	names(Customer, "customerid userid visitorid clientid memberid customer user visitor 회원번호"),
	names(Session, "sessionid session usersession"),
	names(Store, "storeid store storename shopid shop branch saleschannel channel 매장"),
}

// CatalogLayout describes files of products.
var CatalogLayout = Layout{
	names(SKU, skuNames, "code id item product"),
	names(Name, nameNames, "product item"),
	names(Price, priceNames),
	names(CurrencyCode, currencyNames),
	names(Stock, `stockquantity stock stockqty stocklevel quantityinstock unitsinstock inventory inventoryquantity
		variantinventoryqty onhand quantity qty 재고 재고수량`),
	names(Brand, "brand brandname vendor manufacturer 브랜드"),
	names(Category, "category productcategory categoryname categories producttype 카테고리"),
	names(ImageURL, "imageurl imagelink imagesrc image thumbnail 이미지"),
	names(Description, "description productdescription itemdescription bodyhtml body 상품설명 설명"),
	names(Hidden, "hidden ishidden"),
	names(Visible, "visible isvisible published active isactive"),
}

// Field finds a field by its own name or by a usual name of its column.
func (l Layout) Field(name string) (Field, error) {
	var all []string
	for _, usual := range l {
		if plain(usual.field.String()) == plain(name) {
			return usual.field, nil
		}
		all = append(all, usual.field.String())
	}
	for _, usual := range l {
		if slices.Contains(usual.names, plain(name)) {
			return usual.field, nil
		}
	}
	return 0, fmt.Errorf("there is no field %q; the fields are %s", name, strings.Join(all, ", "))
}

// plain leaves only what tells one name from another: its letters and digits, in lower case.
func plain(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(name))
}
