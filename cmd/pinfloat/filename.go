package main

import "errors"

// fileName is the value of a flag that names one file. It refuses the two slips that would drop a file unseen.
type fileName string

func (f *fileName) String() string { return string(*f) }

func (f *fileName) Type() string { return "FILE" }

func (f *fileName) Set(path string) error {
	switch {
	case path == "":
		return errors.New("the name is empty; a shell variable is probably unset")
	case *f != "" && string(*f) != path:
		return errors.New("it takes only one file")
	}
	*f = fileName(path)
	return nil
}
