package testkit

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"
)

// CorpusVariable lists .tar.gz files of rendered charts, one .yaml file each, in the form of $PATH.
const CorpusVariable = "PINFLOAT_CORPUS"

// EachChart calls visit for every chart of the corpus.
func EachChart(visit func(name string, text io.Reader) error) error {
	for archive := range strings.SplitSeq(os.Getenv(CorpusVariable), string(os.PathListSeparator)) {
		if err := eachChartIn(archive, visit); err != nil {
			return err
		}
	}
	return nil
}

func eachChartIn(archive string, visit func(name string, text io.Reader) error) error {
	file, err := os.Open(archive)
	if err != nil {
		return fmt.Errorf("%s must name .tar.gz files of rendered charts: %w", CorpusVariable, err)
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && header.Typeflag == tar.TypeReg && path.Ext(header.Name) == ".yaml" {
			err = visit(path.Base(header.Name), archive)
		}
		if err != nil {
			return err
		}
	}
}
