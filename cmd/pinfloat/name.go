package main

import "errors"

// oneName is the value of a flag that names a file or a revision. It refuses the two slips that would drop one unseen.
type oneName string

func (f *oneName) String() string { return string(*f) }

func (f *oneName) Type() string { return "FILE" }

func (f *oneName) Set(path string) error {
	switch {
	case path == "":
		return errors.New("the name is empty; a shell variable is probably unset")
	case *f != "" && string(*f) != path:
		return errors.New("it takes only one value")
	}
	*f = oneName(path)
	return nil
}
