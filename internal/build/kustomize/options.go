package kustomize

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/pflag"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/pinfloat/pinfloat/internal/build/helm"
)

// options are the flags of kustomize build.
type options struct {
	loadsAnyFile, hasPlugins, hasHelm, addsManagedByLabel bool
	reorder, helmCommand                                  string
	cluster                                               helm.Cluster
	functions                                             types.FnPluginLoadingOptions
}

func parseOptions(flags []string) (o options, err error) {
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	set.SetOutput(io.Discard)
	restrictor := set.String("load-restrictor", "", "")
	set.StringVar(&o.reorder, "reorder", string(krusty.ReorderOptionUnspecified), "")
	set.BoolVar(&o.addsManagedByLabel, "enable-managedby-label", os.Getenv(konfig.EnableManagedbyLabelEnv) == "on", "")
	set.BoolVar(&o.hasHelm, "enable-helm", false, "")
	set.StringVar(&o.helmCommand, "helm-command", "", "")
	set.StringVar(&o.cluster.KubeVersion, "helm-kube-version", "", "")
	set.StringArrayVar(&o.cluster.APIVersions, "helm-api-versions", nil, "")
	// This one only makes Helm print a chart's values.
	set.Bool("helm-debug", false, "")
	set.BoolVar(&o.hasPlugins, "enable-alpha-plugins", false, "")
	set.BoolVar(&o.functions.EnableExec, "enable-exec", false, "")
	set.BoolVar(&o.functions.Network, "network", false, "")
	set.StringVar(&o.functions.NetworkName, "network-name", "bridge", "")
	set.StringArrayVar(&o.functions.Mounts, "mount", nil, "")
	set.StringArrayVarP(&o.functions.Env, "env", "e", nil, "")
	set.BoolVar(&o.functions.AsCurrentUser, "as-current-user", false, "")
	if err := set.Parse(flags); err != nil {
		return o, fmt.Errorf("the options for kustomize build: %w", err)
	}
	o.loadsAnyFile = *restrictor == types.LoadRestrictionsNone.String() || *restrictor == "none"
	o.hasHelm = o.hasHelm || o.hasPlugins
	return o, nil
}

func (o options) forLibrary() *krusty.Options {
	all := krusty.MakeDefaultOptions()
	all.Reorder = krusty.ReorderOption(o.reorder)
	all.AddManagedbyLabel = o.addsManagedByLabel
	if o.loadsAnyFile {
		all.LoadRestrictions = types.LoadRestrictionsNone
	}
	if o.hasPlugins {
		// The library's own Helm stays off, since it would pull charts into the source.
		all.PluginConfig = types.MakePluginConfig(types.PluginRestrictionsNone, types.BploUseStaticallyLinked)
		all.PluginConfig.FnpLoadingOptions = o.functions
	}
	return all
}
