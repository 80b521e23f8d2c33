package checkid

import "github.com/pinfloat/pinfloat/pkg/report"

// Fix says what to do about a check's findings, for formats that show help beside them.
func Fix(id string) string {
	for _, fix := range fixes {
		if fix.id == id {
			return fix.text
		}
	}
	return ""
}

var fixes = []struct{ id, text string }{
	{report.ImageValid, "Set the chart value that the message names, and quote a numeric tag."},
	{report.PullPolicy, "Correct the spelling."},
	{report.ObjectIdentity, "Put the whole template inside its condition, and keep other output out of the pipe."},
	{report.JobSpec, "Set the field that the message names in the chart's values or the policy."},
	{report.UnrenderedValue, "Set the chart value."},
	{report.DuplicateKey, "The last one counts, so remove the other."},
	{report.JobTTLRerun, "Give a TTL only to a Job that may run again, or make the Job a hook."},
	{report.JobImmutable, "Set onChange to keep or rename under jobs in the policy."},
	{report.FloatNoRollout, "Set rollOnChange on the rule, or pin the image."},
	{report.StaleLatest, "Use a version, or add a rule with mode: pin."},
	{report.MutableTag, "Use a version, or add a rule with mode: pin."},
	{report.PullPolicyConflict, "Give the rules the same pullPolicy."},
	{report.IndirectImage, "Add a location for the variable's source."},
	{report.DigestMoved, "Run pinfloat lock --update, if you want the new build."},
	{report.UnusedRule, "Correct, move or remove the entry; the message gives the cause."},
	{report.TagDowngrade, "Raise or remove the rule's tag."},
	{report.ObjectImmutable, "Delete the object before the upgrade, or make it a hook."},
	{report.JobTTLShort, "Use a TTL of 60 seconds or more."},
	{report.LabelValid, "Quote the label, shorten it, or keep the digest out of it."},
	{report.ImageUnreached, "Paste the text at the end of the message into the policy."},
	{report.PullSecret, "Give the secret to the pods' ServiceAccount, or list it in the chart's values."},
	{report.RegistryNotAllowed, "Mirror the image, or allow its registry."},
	{report.HookNotRewritten, "Set the image in the chart's values, deploy with Helm 4, or let Flux patch hooks."},
	{report.GeneratedName, "Pipe kustomize build into pinfloat, in place of the function."},
	{report.FunctionConfig, "Remove the key. Only data.policy is read."},
	{report.ChartDigest, "Give the rule chartDigest: keep for a vendor's pin, " +
		"or chartDigest: replace for a stale default."},
	{report.Unpinned, "Add an image rule with mode: pin, or set a digest in the chart's values."},
	{report.ImageUnsigned, "Sign the build, copy its signatures to the mirror, or correct the signer in the policy."},
	{report.TagPassedOver, "Mend the cause in the message, and run pinfloat lock --update again."},
	{report.TagOutsideTrack, "Give the rule that tag, or track a pattern."},
	{report.TagRepushed, "Ask the publisher why the tag has moved, and deny the new digest if it is bad."},
	{report.ImageDenied, "Run pinfloat lock --update, or set another image in the chart's values."},
	{report.ImagePossible, "If it is an image, paste the locations entry from the message, " +
		"or set it in the chart's values. If not, exempt it."},
	{report.ImageCollision, "Use a mirror that keeps the rest of each name, with {registry} if the hosts differ."},
	{report.PartialRewrite, "Set what the message names in the chart's values, " +
		"or exempt the object once you have checked it."},
	{report.JobAwaited, "Set ttlSecondsAfterFinished to off and onChange to keep for this Job."},
	{report.ReleaseNotRendered, "Mend the cause in the message, or exempt the release."},
	{report.ReleaseNotRewritten, "Deploy the output of pinfloat overlay, give an Application pinfloat's plugin, " +
		"or set the image in the release's values."},
	{report.GeneratePaths, "Add the paths in the message to the app's manifest-generate-paths."},
	{report.ReleaseUncertain, "Give the chart an exact version, and keep images out of the values in Secrets."},

	{report.Require, "Change the chart's values so that the entry holds, or exempt the object from it."},
	{report.Syntax, "Mend the template. The line in the message is that of the rendered stream."},
	{report.Limit, "Split the input."},
	{report.NoObjects, "Look at the command before the pipe, or pass --allow-empty."},
	{report.MustMatch, "Compare the entry with the output of pinfloat images."},
	{report.NamespaceUnknown, "Pass --namespace."},
	{report.ImageRule, "Give the rule a tag, or the location the part that it lacks."},
	{report.UnsafeEdit, "Write that part of the template as plain YAML."},
	{report.LockMissing, "Run the pinfloat lock command in the message."},
	{report.ImageNotFound, "Correct the tag, or push the image."},
	{report.PlatformMissing, "Build or push the image for that platform."},
	{report.RegistryAuth, "Log in, and check the repository's name."},
	{report.CredentialHelper, "Install the helper, or log in again."},
	{report.RegistryRateLimit, "Log in, use a mirror, or raise --timeout."},
	{report.RegistryCertificate, "Set caFile under registries in the policy."},
	{report.RegistryTimeout, "Check the network, or raise --timeout."},
	{report.RegistryUnreachable, "Check the host and any proxy; the message gives the cause."},
	{report.Offline, "Use the lock file, or allow look-ups."},
	{report.Run, "Mend what the message names."},
}
