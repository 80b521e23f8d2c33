package registry

import (
	"context"
	"os"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"

	"github.com/pinfloat/pinfloat/internal/base/parallel"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// keychain reads every place that a login may be in. The library's own stops at
// the first file that exists, and does not know Helm's.
type keychain struct {
	files []string
	read  parallel.Memo[*logins]
	// fromVariable is nil if loginVariable is not valid. As in Docker, that fails no run by itself.
	fromVariable *logins
}

func newKeychain() *keychain {
	k := &keychain{files: loginFiles(podmanRunFolder)}
	if parsed, ok := parseLogins(loginVariable, []byte(os.Getenv(loginVariable))); ok {
		k.fromVariable = parsed
	}
	return k
}

// find returns the first credentials for a repository, or none. It does not
// outwait ctx, though a credential helper may hang.
func (k *keychain) find(ctx context.Context, repository name.Repository) (authn.AuthConfig, error) {
	type result struct {
		credentials authn.AuthConfig
		err         error
	}
	done := make(chan result, 1)
	go func() {
		credentials, err := k.first(repository)
		done <- result{credentials, err}
	}()
	select {
	case r := <-done:
		return r.credentials, r.err
	case <-ctx.Done():
		return authn.AuthConfig{}, fault(report.CredentialHelper,
			"the credential helper for %s did not answer before the deadline", repository.RegistryStr())
	}
}

func (k *keychain) first(repository name.Repository) (none authn.AuthConfig, err error) {
	// A helper that the variable names is for a CI runner, and need not exist in its job.
	if k.fromVariable != nil {
		if found := k.fromVariable.stored(repository); found != none {
			return found, nil
		}
	}
	for _, file := range k.files {
		inFile, err := k.read.Get(file, func() (*logins, error) { return readLogins(file) })
		if err != nil {
			return none, err
		}
		if inFile == nil {
			continue
		}
		if found, err := inFile.find(repository); err != nil || found != none {
			return found, err
		}
	}
	return none, nil
}

// remark completes a refusal with what the keychain had to pass over.
func (k *keychain) remark(refusal *report.Fault) *report.Fault {
	if refusal.Check != report.RegistryAuth || k.fromVariable != nil {
		return refusal
	}
	return fault(refusal.Check, "%s; %s was not used, since it is not valid", refusal.Message, loginVariable)
}
