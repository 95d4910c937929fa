package commands

// An edit changes the fields that it names. One that was left out is nil.

func ifNamed[T any](field *T, check func(T) error) error {
	if field == nil {
		return nil
	}
	return check(*field)
}

func setIfNamed[T any](value, field *T) {
	if field != nil {
		*value = *field
	}
}
