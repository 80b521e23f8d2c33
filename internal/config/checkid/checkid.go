// Package checkid describes the ids that findings carry.
package checkid

import (
	"slices"

	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Off is the severity of a check that reports nothing.
const Off report.Severity = "off"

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
	{report.ImageValid, report.Error, "An image that the kubelet would refuse"},
	{report.PullPolicy, report.Error, "A pull policy other than Always, IfNotPresent or Never"},
	{report.ObjectIdentity, report.Error, "A document that is no Kubernetes object"},
	{report.JobSpec, report.Error, "A restart policy, count or completion mode that a Job does not allow"},
	{report.UnrenderedValue, report.Warn, "What a template prints for a missing value"},
	{report.DuplicateKey, report.Warn, "A key that is given twice"},
	{report.JobTTLRerun, report.Warn, "A TTL that makes Argo CD or Flux run a Job again, or Jobs without a TTL"},
	{report.JobImmutable, report.Warn, "A change to a plain Job's pod template"},
	{report.FloatNoRollout, report.Warn, "A floating image that a new push will not deploy"},
	{report.StaleLatest, report.Warn, "The latest tag with IfNotPresent"},
	{report.MutableTag, Off, "The latest tag where no rule floats it"},
	{report.PullPolicyConflict, report.Warn, "Rules that disagree about a shared pull policy"},
	{report.IndirectImage, report.Warn, "An image variable that uses valueFrom"},
	{report.DigestMoved, report.Warn, "A pinned digest that is no longer its tag's"},
}

// unreserved is where a new check goes: a released policy may have given its id to a require entry.
var unreserved = []Check{
	{report.UnusedRule, report.Note,
		"An entry without effect; a match that can never match is an error unless this is set"},
	{report.TagDowngrade, report.Note, "A rule whose tag is a lower version than the manifest's"},
	{report.ObjectImmutable, report.Note, "A change to what cannot be updated in a cluster"},
	{report.JobTTLShort, report.Note, "A TTL of under a minute"},
	{report.LabelValid, report.Error, "A label that the API server would refuse"},
	{report.ImageUnreached, report.Warn,
		"An image that the policy is for, and cannot reach; an error where a rule names it, unless this is set"},
	{report.PullSecret, report.Note, "A pull secret that cannot be added, or that may hide a ServiceAccount's"},
	{report.RegistryNotAllowed, report.Error, "A final image outside allowedRegistries"},
	{report.HookNotRewritten, report.Error,
		"An image that the policy would change, in a hook that Helm 3 or Flux does not pass on"},
	{report.GeneratedName, report.Note, "A renamed Job that uses a name which kustomize has yet to complete"},
	{report.FunctionConfig, report.Error, "A key of a ConfigMap functionConfig that is not read"},
	{report.ChartDigest, report.Error,
		"A pin that replaces a chart's digest; a note where the rule names the image, unless this is set"},
	{report.Unpinned, Off, "A final image without a digest"},
	{report.ImageUnsigned, report.Error, "An image without the signature that a signatures entry asks for"},
	{report.TagPassedOver, report.Note, "A newer build that lock did not take, as one that is denied or not signed"},
	{report.TagOutsideTrack, report.Note, "A version that track cannot reach, or an entry that has left its variant"},
	{report.TagRepushed, report.Note, "A new digest for a tag with a full version"},
	{report.ImageDenied, report.Error, "An image that an entry of deny names"},
	{report.ImagePossible, report.Note, "A value that may be an image, and that the policy would concern if it is"},
	{report.ImageCollision, report.Error, "Two repositories that the policy gives one name"},
	{report.PartialRewrite, report.Note, "A rewrite that leaves something as it is, such as a table of versions"},
	{report.JobAwaited, report.Error, "A Job that a container waits for by name, and that is renamed or has a TTL"},
	{report.ReleaseNotRendered, report.Error,
		"A release whose objects are not checked; a note under --render=false, unless this is set"},
	{report.ReleaseNotRewritten, report.Error,
		"An image that the policy would change, in a release that does not pass through pinfloat"},
	{report.ReleaseUncertain, report.Note, "A release that its host may render otherwise, as from a version range"},
	{report.GeneratePaths, report.Error,
		"A plugin app whose manifest-generate-paths leaves out its policy or lock file"},
}

// IsOfOutput reports a check that the output alone decides. The others are about what a run did.
func IsOfOutput(id string) bool {
	return slices.Contains([]string{
		report.ImageValid, report.PullPolicy, report.ObjectIdentity, report.JobSpec, report.UnrenderedValue,
		report.StaleLatest,
		report.MutableTag, report.IndirectImage, report.LabelValid, report.ImageUnreached, report.RegistryNotAllowed,
		report.Unpinned,
		report.ImageUnsigned, report.ImagePossible, report.ImageDenied,
	}, id)
}

// IsStronger reports whether one severity outranks another.
func IsStronger(one, other report.Severity) bool {
	ranks := []report.Severity{Off, report.Note, report.Warn, report.Error}
	return slices.Index(ranks, one) > slices.Index(ranks, other)
}

// IsReserved reports an id that a require entry may not take.
func IsReserved(id string) bool {
	_, found := Find(slices.Concat(reserved, Fixed), id)
	return found
}

// Fixed lists the other ids.
var Fixed = []Check{
	{report.Require, report.Error, "A require entry without an id of its own does not hold"},
	{report.Syntax, report.Error, "Input that is not YAML or JSON"},
	{report.Limit, report.Error, "Input that is past a limit"},
	{report.NoObjects, report.Error, "Input without objects"},
	{report.MustMatch, report.Error, "An entry with mustMatch that matches nothing"},
	{report.NamespaceUnknown, report.Error, "A selector that needs a namespace the object lacks"},
	{report.ImageRule, report.Error, "A rule that cannot be applied to an image"},
	{report.UnsafeEdit, report.Error, "An edit that would change something else"},
	{report.LockMissing, report.Error, "An image that the lock file lacks"},
	{report.ImageNotFound, report.Error, "An image that the registry does not have"},
	{report.PlatformMissing, report.Error, "An image without a platform that its rule asks for"},
	{report.RegistryAuth, report.Error, "A registry that refused the credentials"},
	{report.CredentialHelper, report.Error, "Credentials that could not be read"},
	{report.RegistryRateLimit, report.Error, "A registry's rate limit"},
	{report.RegistryCertificate, report.Error, "A registry certificate that is not trusted"},
	{report.RegistryTimeout, report.Error, "Registry work that passed its deadline"},
	{report.RegistryUnreachable, report.Error, "A registry that gave no usable answer"},
	{report.Offline, report.Error, "A look-up that --offline forbids"},
	{report.Run, report.Error, "A run that could not start or finish, such as with a wrong policy"},
}

// Find returns the check with this id from checks.
func Find(checks []Check, id string) (Check, bool) {
	if i := slices.IndexFunc(checks, func(c Check) bool { return c.ID == id }); i >= 0 {
		return checks[i], true
	}
	return Check{}, false
}

// IsAboutAnImage reports whether a check's messages speak of an image or its pull policy, and not of a field.
func IsAboutAnImage(id string) bool {
	return lookups.IsRegistryFailure(id) || slices.Contains([]string{
		report.ImageValid, report.PullPolicy, report.FloatNoRollout, report.StaleLatest, report.MutableTag,
		report.DigestMoved,
		report.TagDowngrade, report.ImageRule, report.LockMissing, report.ImageNotFound, report.PlatformMissing,
		report.Offline,
		report.ImageUnreached, report.RegistryNotAllowed, report.HookNotRewritten, report.Unpinned, report.ChartDigest,
		report.ImageUnsigned, report.TagPassedOver, report.ImagePossible, report.ImageCollision, report.PartialRewrite,
		report.ReleaseNotRewritten, report.TagOutsideTrack, report.TagRepushed, report.ImageDenied,
	}, id)
}
