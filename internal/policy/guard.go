package policy

import "github.com/pinfloat/pinfloat/internal/yamledit"

// Guard is the value of guard.
type Guard struct {
	Origin    Origin
	IsEnabled bool
}

func guardFormat() codec[*Guard] {
	value := boolean()
	return codec[*Guard]{value.schema, func(r *reader, n *yamledit.Node) *Guard {
		return &Guard{Origin: r.origin(n), IsEnabled: value.read(r, n)}
	}}
}
