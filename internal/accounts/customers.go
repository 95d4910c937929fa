package accounts

import (
	"context"

	"shopstream/commands"
)

// byCustomerID leaves all whom it does not remember to the writer, which looks up or registers a crowd in one batch.
func (a *Accounts) byCustomerID(ctx context.Context, customerID string) (commands.Identity, error) {
	if who, seen := a.customers.GetIfPresent(customerID); seen && a.stamps.holds(who) {
		return who, nil
	}
	admitted, err := commands.Run(ctx, a.writer, "", commands.AdmitCustomer{CustomerID: customerID})
	if err == nil {
		a.stamps.learn(admitted.Answer, admitted.Position)
		a.customers.Set(customerID, admitted.Answer)
	}
	return admitted.Answer, err
}
