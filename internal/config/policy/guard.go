package policy

// Guard is the value of guard.
type Guard struct {
	Origin    Origin
	IsEnabled bool
}

func guardFormat() codec[*Guard] {
	return placed(boolean(), func(isEnabled bool, origin Origin) *Guard {
		return &Guard{Origin: origin, IsEnabled: isEnabled}
	})
}
