package web

// Paging is the input of a list whose pages start at 0. Embed it to add filters.
type Paging struct {
	Page int `query:"page" minimum:"0" maximum:"100000000" default:"0"`
	Size int `query:"size" minimum:"1" maximum:"100" default:"20"`
}

// Offset is how many rows come before the page.
func (p Paging) Offset() int { return p.Page * p.Size }

// Page is one page of a list.
type Page[T any] struct {
	Content       []T  `json:"content"`
	TotalElements int  `json:"totalElements"`
	TotalPages    int  `json:"totalPages"`
	Number        int  `json:"number"`
	Size          int  `json:"size"`
	First         bool `json:"first"`
	Last          bool `json:"last"`
}

// PageOf wraps the rows of one page.
func PageOf[T any](paging Paging, rows []T, total int) Page[T] {
	if rows == nil {
		rows = []T{}
	}
	pages := (total + paging.Size - 1) / paging.Size
	return Page[T]{rows, total, pages, paging.Page, paging.Size, paging.Page == 0, paging.Page >= pages-1}
}
