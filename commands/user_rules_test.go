package commands_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"shopstream/commands"
	"shopstream/domain"
)

func signUp(loginID, password, birthDate string) commands.SignUp {
	return commands.SignUp{LoginID: loginID, Name: "Ann", BirthDate: birthDate, Email: "ann@example.com", Password: password, PasswordHash: "hash"}
}

func TestALoginIDIsTakenInAnyCaseUntilItsUserIsErased(t *testing.T) {
	shop := given(t)
	when(shop, signUp("Ann", "correct-horse", "19900517")).then(domain.UserRegistered{UserID: 1})
	when(shop, signUp("aNN", "correct-horse", "19900517")).thenRefused("login-id-taken")
	when(shop, commands.EraseUser{UserID: 1}).then(domain.UserErased{UserID: 1})
	when(shop, commands.EraseUser{UserID: 1}).thenNothingChanges()
	for key, value := range shop.stored {
		assert.NotContains(t, string(value), "ann@example.com", key)
	}
	when(shop, signUp("ann", "correct-horse", "19900517")).then(domain.UserRegistered{UserID: 2})
}

func TestASignUpFollowsThePolicy(t *testing.T) {
	shop := given(t)
	when(shop, signUp("ann", "seven77", "19900517")).thenBadField("password")
	when(shop, signUp("ann", "ann90.05.17", "19900517")).thenBadField("birth date")
	when(shop, signUp("ann", "correct-horse", "2099-01-01")).thenBadField("birthDate")
	when(shop, commands.ChangePassword{UserID: 1}).thenRefused("bad-credentials")
}

func TestACustomerIDIsOneUserByteForByte(t *testing.T) {
	shop := given(t)
	first := when(shop, commands.AdmitCustomer{CustomerID: "ann"}).then(domain.UserRegistered{UserID: 1})
	assert.Equal(t, first, when(shop, commands.AdmitCustomer{CustomerID: "ann"}).thenNothingChanges())
	when(shop, commands.AdmitCustomer{CustomerID: "Ann"}).then(domain.UserRegistered{UserID: 2})
	when(shop, commands.ChangePassword{UserID: 1, Proven: first.Stamp, New: "battery-staple"}).thenRefused("no-password")
}

func TestANewPasswordVoidsTheProofOfTheOld(t *testing.T) {
	shop := given(t)
	when(shop, signUp("ann", "correct-horse", "19900517")).then(domain.UserRegistered{UserID: 1})
	account, _ := domain.Accounts.Get(shop.state(), 1)
	to := func(password string) commands.ChangePassword {
		return commands.ChangePassword{UserID: 1, Proven: account.Stamp, Current: "correct-horse", New: password, NewHash: "other"}
	}
	when(shop, to("correct-horse")).thenBadField("must differ")
	when(shop, to("battery-staple")).then(domain.PasswordChanged{UserID: 1})
	when(shop, to("another-one")).thenRefused("wrong-password")
}

func TestANotificationNamesEachUserOnceOrNobody(t *testing.T) {
	shop, notice := given(t), domain.Notice{Type: "SALE"}
	when(shop, commands.AdmitCustomer{CustomerID: "ann"}).then(domain.UserRegistered{UserID: ann})
	send := commands.SendNotification{UserIDs: []domain.UserID{ann}, CustomerIDs: []string{"bob", "ann"}, Notice: notice}
	when(shop, send).then(domain.UserRegistered{UserID: bob}, domain.NotificationSent{UserIDs: []domain.UserID{ann, bob}, Notice: notice})
	when(shop.and(domain.UserErased{UserID: ann}), send).thenRefused("user-not-found")
}
