// Package checkid lists the ids that findings carry.
package checkid

import (
	"slices"

	"github.com/pinfloat/pinfloat/pkg/report"
)

// Off is the severity of a check that reports nothing.
const Off report.Severity = "off"

// Checks whose severity a policy can set.
const (
	ImageValid         = "image-valid"
	PullPolicy         = "pull-policy"
	ObjectIdentity     = "object-identity"
	JobSpec            = "job-spec"
	UnrenderedValue    = "unrendered-value"
	DuplicateKey       = "duplicate-key"
	JobTTLRerun        = "job-ttl-rerun"
	JobImmutable       = "job-immutable"
	FloatNoRollout     = "float-no-rollout"
	StaleLatest        = "stale-latest"
	MutableTag         = "mutable-tag"
	PullPolicyConflict = "pull-policy-conflict"
	IndirectImage      = "indirect-image"
	DigestMoved        = "digest-moved"
	UnusedRule         = "unused-rule"
	TagDowngrade       = "tag-downgrade"
	ObjectImmutable    = "object-immutable"
	JobTTLShort        = "job-ttl-short"
	LabelValid         = "label-valid"
)

// Faults that no policy can turn off.
const (
	Require             = "require"
	Syntax              = "yaml-syntax"
	Limit               = "input-limit"
	NoObjects           = "no-objects"
	MustMatch           = "must-match"
	NamespaceUnknown    = "namespace-unknown"
	ImageRule           = "image-rule"
	UnsafeEdit          = "unsafe-edit"
	LockMissing         = "lock-missing"
	ImageNotFound       = "image-not-found"
	PlatformMissing     = "platform-missing"
	RegistryAuth        = "registry-auth"
	CredentialHelper    = "credential-helper"
	RegistryRateLimit   = "registry-rate-limit"
	RegistryCertificate = "registry-certificate"
	RegistryTimeout     = "registry-timeout"
	RegistryUnreachable = "registry-unreachable"
	Offline             = "offline"
	Run                 = "run"
)

// Check describes an id.
type Check struct {
	ID      string
	Default report.Severity
	Summary string
}

// Configurable lists the checks that `checks` and `exempt` may name.
var Configurable = slices.Concat(reserved, unreserved)

// reserved lists the configurable checks whose ids no require entry may take.
var reserved = []Check{
	{ImageValid, report.Error, "An image that the kubelet would refuse"},
	{PullPolicy, report.Error, "A pull policy other than Always, IfNotPresent or Never"},
	{ObjectIdentity, report.Error, "A document that is no Kubernetes object"},
	{JobSpec, report.Error, "A restart policy or count that a Job does not allow"},
	{UnrenderedValue, report.Warn, "What a template prints for a missing value"},
	{DuplicateKey, report.Warn, "A key that is given twice"},
	{JobTTLRerun, report.Warn, "A TTL that can make a Job run again"},
	{JobImmutable, report.Warn, "A change to a plain Job's pod template"},
	{FloatNoRollout, report.Warn, "A floating image that a new push will not deploy"},
	{StaleLatest, report.Warn, "The latest tag with IfNotPresent"},
	{MutableTag, Off, "The latest tag where no rule floats it"},
	{PullPolicyConflict, report.Warn, "Rules that disagree about a shared pull policy"},
	{IndirectImage, report.Warn, "An image variable that uses valueFrom"},
	{DigestMoved, report.Warn, "A pinned digest that is no longer its tag's"},
}

// unreserved is where a new check goes: a released policy may have given its id to a require entry.
var unreserved = []Check{
	{UnusedRule, report.Note, "An image rule that decides nothing, or an entry that can never match"},
	{TagDowngrade, report.Note, "A rule whose tag is a lower version than the manifest's"},
	{ObjectImmutable, report.Note, "A change to what cannot be updated in a cluster"},
	{JobTTLShort, report.Note, "A TTL of under a minute from the policy"},
	{LabelValid, report.Note, "A label that the API server would refuse"},
}

// IsReserved reports an id that a require entry may not take.
func IsReserved(id string) bool {
	_, found := Find(slices.Concat(reserved, Fixed), id)
	return found
}

// Fixed lists the other ids.
var Fixed = []Check{
	{Require, report.Error, "A require entry without an id of its own does not hold"},
	{Syntax, report.Error, "Input that is not YAML or JSON"},
	{Limit, report.Error, "Input that is past a limit"},
	{NoObjects, report.Error, "Input without objects"},
	{MustMatch, report.Error, "An entry with mustMatch that matches nothing"},
	{NamespaceUnknown, report.Error, "A selector that needs a namespace the object lacks"},
	{ImageRule, report.Error, "A rule that cannot be applied to an image"},
	{UnsafeEdit, report.Error, "An edit that would change something else"},
	{LockMissing, report.Error, "An image that the lock file lacks"},
	{ImageNotFound, report.Error, "An image that the registry does not have"},
	{PlatformMissing, report.Error, "An image without a platform that its rule asks for"},
	{RegistryAuth, report.Error, "A registry that refused the credentials"},
	{CredentialHelper, report.Error, "Credentials that could not be read"},
	{RegistryRateLimit, report.Error, "A registry's rate limit"},
	{RegistryCertificate, report.Error, "A registry certificate that is not trusted"},
	{RegistryTimeout, report.Error, "Registry work that passed its deadline"},
	{RegistryUnreachable, report.Error, "A registry that gave no usable answer"},
	{Offline, report.Error, "A look-up that --offline forbids"},
	{Run, report.Error, "A run that could not start or finish, such as with a wrong policy"},
}

// Find returns the check with this id from checks.
func Find(checks []Check, id string) (Check, bool) {
	if i := slices.IndexFunc(checks, func(c Check) bool { return c.ID == id }); i >= 0 {
		return checks[i], true
	}
	return Check{}, false
}

// IsRegistrySilence reports whether id means that a registry gave no answer about an image.
func IsRegistrySilence(id string) bool {
	return slices.Contains([]string{RegistryAuth, CredentialHelper, RegistryRateLimit, RegistryCertificate, RegistryTimeout, RegistryUnreachable}, id)
}

// Fault is an error that becomes a finding with the id Check.
type Fault struct{ Check, Message string }

func (f *Fault) Error() string { return f.Message }
