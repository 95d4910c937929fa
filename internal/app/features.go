package app

// features are wired in this order, so each may use those above it.
var features = []func(*App){
	(*App).wireRankings,
	(*App).wireSnapshots,
	(*App).wireActivity,
	(*App).wireNotifications,
	(*App).wireUsers,
	(*App).wireReplay,
	(*App).wireCatalog,
	(*App).wireOrders,
	(*App).wireCoupons,
	(*App).wireKafka,
	(*App).wireConsole,
}
