// Package registry is the registry client of the pinfloat command, for
// render.Options. Without it, package render asks no registry.
package registry

import (
	"cmp"
	"os"

	"github.com/pinfloat/pinfloat/internal/oci/registry"
	"github.com/pinfloat/pinfloat/pkg/lookup"
)

// Client uses the logins of Docker, Podman and Helm, and the proxy variables.
// Its zero value is ready, and it keeps nothing from one run to the next.
type Client struct {
	// UserAgent is "pinfloat" by default.
	UserAgent string
	// Progress, if set, is told how many of a round's requests are answered.
	Progress func(done, total int)
	// Cosign is the program that checks signatures. The default is $COSIGN_BIN, else cosign.
	Cosign string
}

// Connect is a lookup.Connect. It fails if a host's CA file cannot be used.
func (c Client) Connect(hosts []lookup.Host) (lookup.Registry, error) {
	client, err := registry.New(hosts, cmp.Or(c.UserAgent, "pinfloat"))
	if err != nil {
		return nil, err
	}
	client.Progress = c.Progress
	client.Cosign.Program = cmp.Or(c.Cosign, os.Getenv("COSIGN_BIN"), "cosign")
	return client, nil
}
