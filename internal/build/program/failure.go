package program

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

const withheld = "(withheld)"

// Failure is a program that did not start or did not succeed. It leaves out the arguments, which may hold secrets.
type Failure struct {
	command, message string
	cause            error
}

// NewFailure keeps the part of a program's output that names the cause. command is the name to show.
func NewFailure(command, output string, cause error) *Failure {
	// Warnings come before the program's own error, and advice about flags after it.
	if _, own, hasOwn := strings.Cut("\n"+output, "\nError: "); hasOwn {
		output, _, _ = strings.Cut(own, "\nUse --debug")
	}
	message := cmp.Or(strings.TrimSpace(output), cause.Error())
	// Both Helm and kustomize quote what they could not read: a text, a patch, some literals, or a whole object.
	quotation := regexp.MustCompile("(?s:(config: |!!\\w+ )`.*`)" +
		`|(patch: )"(?:[^"\\]|\\.)*"|(literal sources? ).*|map\[.*[\]}]|\{.*[:"].*\}`)
	return &Failure{command, withoutLogins(quotation.ReplaceAllString(message, "$1$2$3"+withheld)), cause}
}

func (f *Failure) Error() string { return f.command + " failed: " + f.message }

func (f *Failure) Unwrap() error { return f.cause }

// Withhold takes the words of some values out of the message. A word that the public text has is no secret, and stays.
func (f *Failure) Withhold(values []string, public string) {
	const shortestSecret = 4
	isSeparator := func(r rune) bool { return r <= ' ' || strings.ContainsRune(`"'\,`, r) }
	words := strings.FieldsFunc(strings.Join(values, " "), isSeparator)
	slices.SortFunc(words, func(a, b string) int { return len(b) - len(a) })
	for _, word := range words {
		if len(word) >= shortestSecret && strings.Contains(f.message, word) && !strings.Contains(public, word) {
			f.message = strings.ReplaceAll(f.message, word, withheld)
		}
	}
}

// Screen returns an error like err, whose message shows no login or token that a URL holds.
func Screen(err error) error {
	if err == nil {
		return nil
	}
	return screened{err}
}

type screened struct{ error }

func (s screened) Error() string { return withoutLogins(s.error.Error()) }

func (s screened) Unwrap() error { return s.error }

func withoutLogins(text string) string {
	// People leave out the scheme, and write a slash in a password. An at sign before a digest ends no login.
	login := regexp.MustCompile(`(://)?((?:[^\s"'/:]+:[^\s"/][^\s"]*)|[^\s"'/]+)@(sha\d+:)?`)
	var passwords []string
	text = login.ReplaceAllStringFunc(text, func(match string) string {
		parts := login.FindStringSubmatch(match)
		_, password, hasPassword := strings.Cut(parts[2], ":")
		if parts[3] != "" || parts[1] == "" && !hasPassword {
			return match
		}
		passwords = append(passwords, strings.Split(password, "/")...)
		return parts[1]
	})
	// A parser's message repeats the part of a password that it took for a port.
	for _, password := range passwords {
		text = strings.ReplaceAll(text, `":`+password+`"`, withheld)
	}
	query := regexp.MustCompile(`([?&][\w.%-]+=)[^\s&"']+`)
	return query.ReplaceAllStringFunc(text, func(match string) string {
		if name, _, _ := strings.Cut(match[1:], "="); name == "ref" || name == "version" {
			return match
		}
		return query.ReplaceAllString(match, "${1}"+withheld)
	})
}
