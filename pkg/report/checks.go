package report

// The ids of the checks whose severity a policy can set.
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
	ImageUnreached     = "image-unreached"
	PullSecret         = "pull-secret"
	RegistryNotAllowed = "registry-not-allowed"
	HookNotRewritten   = "hook-not-rewritten"
	GeneratedName      = "generated-name"
	FunctionConfig     = "function-config"
	ChartDigest        = "chart-digest"
	Unpinned           = "unpinned"
	ImageUnsigned      = "image-unsigned"
	TagPassedOver      = "tag-passed-over"
	ImagePossible      = "image-possible"
	ImageCollision     = "image-collision"
	PartialRewrite     = "partial-rewrite"
	JobAwaited         = "job-awaited"
	TagOutsideTrack    = "tag-outside-track"
	TagRepushed        = "tag-repushed"
	ImageDenied        = "image-denied"
	SelfUpgrade        = "self-upgrade"

	ReleaseNotRendered  = "release-not-rendered"
	ReleaseNotRewritten = "release-not-rewritten"
	ReleaseUncertain    = "release-uncertain"
	GeneratePaths       = "generate-paths"
)

// The ids of the faults that no policy can turn off.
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

// Fault is a reason for a finding, before it has a place.
type Fault struct {
	// Check is the finding's id.
	Check   string
	Message string
}

func (f *Fault) Error() string { return f.Message }
