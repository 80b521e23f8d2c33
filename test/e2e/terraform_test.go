//go:build e2e

package e2e

import (
	"fmt"
	"strings"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

// followTheTerraformSection takes the provider from a local folder.
func followTheTerraformSection(s *shell) {
	s.add("terraform", "helm3")
	c := cluster{shell: s}
	providers, _, _ := strings.Cut(tool(s.t, "terraform-provider-helm"), "/registry.terraform.io/")
	s.write("terraformrc", fmt.Sprintf("provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", providers))
	s.env = append(s.env, "TF_CLI_CONFIG_FILE="+s.dir+"/terraformrc", "CHECKPOINT_DISABLE=1", "HELM_NAMESPACE=terraform")
	s.env = append(s.env, loopbackOnly(s.t)...)
	p := openHostPage(s, "Helm", c.withOwnChart())
	release := firstBlock(s.t, testkit.Section(s.t, root+"/"+p.page, "Terraform"), "hcl")
	s.write("main.tf", release)
	// No pod runs here, so the provider must not wait for one.
	s.write("override.tf", "resource \"helm_release\" \"web\" {\n  namespace = \"terraform\"\n  wait = false\n}\n")
	s.run("kubectl create namespace terraform && terraform init")
	const apply = "KUBE_CONFIG_PATH=$KUBECONFIG terraform apply -no-color -auto-approve"
	deploy := func() string {
		digest := p.registry.Push(s.t, "acme/ingestor:0.3")
		p.follow("Lock the builds")
		s.run(apply)
		return p.registry.Host + "/acme/ingestor:0.3@" + digest
	}
	c.wantWebToHave(deploy())
	c.wantWebToHave(deploy())

	// Without the hashes, a new lock file deploys nothing.
	s.run("sed -i 's/description = .*/description = \"fixed\"/' main.tf")
	last := deploy()
	deploy()
	c.wantWebToHave(last)

	s.run("rm pinfloat.lock && sed -i s/fixed/changed/ main.tf")
	c.refused(apply, "lock-missing")
	c.wantWebToHave(last)
}
