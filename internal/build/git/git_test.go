package git

import (
	"regexp"
	"testing"
)

func TestEverySpellingOfARepositoryIsTheSame(t *testing.T) {
	repositories := [][]string{
		{
			"https://github.com/acme/deploy", "https://bot:t%40ken@GitHub.com:443/Acme/deploy.git/", "git@github.com:acme/deploy.git",
			"ssh://git@github.com/acme/deploy", "ssh://git@ssh.github.com:443/acme/deploy.git", "git@github.com/acme/deploy",
			"git://www.github.com/acme//deploy", " github.com:/acme/deploy\n",
		},
		{"https://github.com/acme/deploy-2"},
		{"https://github.com/other/deploy"},
		{"https://gitlab.com/acme/deploy", "ssh://git@altssh.gitlab.com:443/acme/deploy"},
		{"https://gitlab.com/acme/deploy/sub"},
		{"https://acme@dev.azure.com/acme/shop/_git/deploy", "git@ssh.dev.azure.com:v3/acme/shop/deploy"},
		{"https://git.example/scm/shop/deploy.git", "ssh://git@git.example:7999/shop/deploy.git"},
		{"https://git.example/scm/deploy"},
		{"https://git.example/deploy"},
		{"file:///srv/deploy.git", "/srv/deploy", "/srv/deploy/.git"},
	}
	seen := map[string]string{}
	for _, spellings := range repositories {
		want := identity(spellings[0])
		if other, isTaken := seen[want]; isTaken {
			t.Errorf("%s is taken for %s", spellings[0], other)
		}
		seen[want] = spellings[0]
		for _, url := range spellings {
			if got := identity(url); got != want {
				t.Errorf("%q gives %s, want %s", url, got, want)
			}
		}
	}
}

// FuzzIdentity wants a repository to be the same by HTTPS and by SSH, and another one on another host.
func FuzzIdentity(f *testing.F) {
	f.Add("bot:token", "acme/deploy.git")
	f.Add("git", "scm/shop/_git/deploy/")
	f.Fuzz(func(t *testing.T, login, path string) {
		if regexp.MustCompile(`[/\s]`).MatchString(login) || regexp.MustCompile(`://`).MatchString(":"+path) {
			identity(login + path)
			return
		}
		byHTTPS := identity("https://" + login + "@git.example:443/" + path)
		if bySSH := identity("git@git.example:" + path); bySSH != byHTTPS {
			t.Fatalf("HTTPS gives %q, and SSH %q", byHTTPS, bySSH)
		}
		if identity("https://"+login+"@other.example/"+path) == byHTTPS {
			t.Fatalf("two hosts give %q", byHTTPS)
		}
	})
}
