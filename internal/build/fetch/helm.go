package fetch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/pinfloat/pinfloat/internal/base/files"
	"github.com/pinfloat/pinfloat/internal/build/program"
)

// knownRepository is one that the user has added to Helm.
type knownRepository struct {
	Name              string `json:"name"`
	URL               string `json:"url"`
	Username          string `json:"username"`
	Password          string `json:"password"`
	CAFile            string `json:"caFile"`
	CertFile          string `json:"certFile"`
	KeyFile           string `json:"keyFile"`
	SkipsVerification bool   `json:"insecure_skip_tls_verify"`
	PassesLogin       bool   `json:"pass_credentials_all"`
}

// knownAs returns Helm's entry for a URL or an alias, or one with only that URL.
func (c *Client) knownAs(address string) (knownRepository, error) {
	all, err := c.known.Get("", readKnownRepositories)
	for _, known := range all {
		names := []string{strings.TrimSuffix(known.URL, "/"), "@" + known.Name, "alias:" + known.Name}
		if slices.Contains(names, address) {
			return known, nil
		}
	}
	return knownRepository{URL: address}, err
}

func readKnownRepositories() ([]knownRepository, error) {
	path := files.HelmConfig("HELM_REPOSITORY_CONFIG", "repositories.yaml")
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil, nil
	}
	var file struct {
		Repositories []knownRepository `json:"repositories"`
	}
	if err == nil && yaml.Unmarshal(text, &file) != nil {
		// The parser's message could quote a password.
		err = fmt.Errorf("%s is not Helm's list of repositories", path)
	}
	return file.Repositories, err
}

// fromPlugin has Helm pull from a URL such as s3://charts, which only a plugin of Helm can read.
func (c *Client) fromPlugin(ctx context.Context, remote Remote) (Artifact, error) {
	folder, err := c.TemporaryFolder()
	if err != nil {
		return Artifact{}, err
	}
	pull := program.Call{Program: program.Helm(), Folder: folder}
	pull.Args = []string{"pull", "--repo=" + remote.Repository, "--version=" + remote.Version, "--", remote.Chart}
	err = c.ask(ctx, remote.Repository, func(ctx context.Context, _ func()) error {
		_, err := pull.Output(ctx)
		return err
	})
	if err != nil {
		return Artifact{}, err
	}
	pulled, err := os.ReadDir(folder)
	if len(pulled) != 1 {
		return Artifact{}, errors.Join(errors.New("helm pull gave no archive"), err)
	}
	archive, err := os.ReadFile(filepath.Join(folder, pulled[0].Name()))
	if err != nil {
		return Artifact{}, err
	}
	return c.keepChart(remote, "", archive)
}
