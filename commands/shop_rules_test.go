package commands_test

import (
	"testing"

	"shopstream/commands"
	"shopstream/domain"
)

func TestTheCurrencyIsFixedByTheFirstAmount(t *testing.T) {
	shop := given(t, viewed(1))
	when(shop, commands.ChangeSettings{Currency: new("EUR")}).then(domain.SettingsChanged{TimeZone: "Europe/London", Currency: "EUR"})
	shop.and(listed(tea))
	when(shop, commands.ChangeSettings{Currency: new("GBP")}).thenRefused("currency-fixed")
	when(shop, commands.ChangeSettings{Currency: new("EUR")}).thenNothingChanges()
	when(shop, commands.ChangeSettings{TimeZone: new("Europe/Paris")}).then(domain.SettingsChanged{TimeZone: "Europe/Paris", Currency: "EUR"})
	when(shop, commands.OpenShop{}).thenNothingChanges()
}

func TestWeightsChangeOneAtATimeToThreeDecimals(t *testing.T) {
	shop, weights := given(t), domain.DefaultWeights
	periodView := func(factor float64) commands.ChangeWeights {
		return commands.ChangeWeights{Period: commands.BlendChange{View: &factor}}
	}
	when(shop, periodView(0.0005)).thenBadField("period.view")
	when(shop, commands.ChangeWeights{Live: commands.LiveBlendChange{CarryOver: new(1.001)}}).thenBadField("live.carryOver")
	weights.Period.View = 5
	when(shop, periodView(0.005)).then(domain.WeightsChanged{Weights: weights})
	when(shop, periodView(0.005)).thenNothingChanges()
}

func TestOfTwoSchedulersOnlyTheFirstPublishes(t *testing.T) {
	shop := given(t)
	snapshot := domain.SnapshotPublished{SnapshotRun: domain.SnapshotRun{SnapshotID: domain.SnapshotID{Period: domain.Weekly, Date: 20_000}}}
	run := commands.RecordSnapshot{SnapshotRequest: commands.SnapshotRequest{Period: domain.Weekly}, Computed: snapshot, Replaces: new(domain.SnapshotRunID(0))}
	snapshot.RunID = 1
	when(shop, run).then(snapshot)
	when(shop, run).thenRefused("snapshot-superseded")
}
