package streams

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// MaxInputBytes is the limit on all inputs of a run together.
const MaxInputBytes = 512 << 20

// Buffer sizes for a stream of unknown length.
const (
	smallInput = 128 << 10
	largeInput = 8 << 20
)

// Reader reads the inputs of one run, and holds them to MaxInputBytes together.
type Reader struct {
	Inputs []Input
	// Folders are those that ReadFolder has read.
	Folders []string
	total   int64
}

// Size is the number of bytes read.
func (r *Reader) Size() int64 { return r.total }

// Read adds a stream to Inputs. Its error is one of I/O.
func (r *Reader) Read(name string, stream io.Reader) error {
	data, size, err := readAtMost(stream, r.room())
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", name, err)
	}
	r.add(name, data, size)
	return nil
}

// Add is Read for a stream that is in memory already.
func (r *Reader) Add(name string, data []byte) { r.add(name, data, int64(len(data))) }

func (r *Reader) room() int64 { return max(MaxInputBytes-r.total, 0) }

func (r *Reader) add(name string, data []byte, size int64) {
	r.total += size
	if r.total <= MaxInputBytes {
		r.Inputs = append(r.Inputs, NewInput(name, data))
		return
	}
	in := Input{Name: name}
	in.Faults = append(in.Faults, in.Finding(yamledit.Document{},
		&yamledit.Error{Limit: true, Message: fmt.Sprintf("the input is past the limit of %d MiB", MaxInputBytes>>20)}))
	r.Inputs = append(r.Inputs, in)
}

// readAtMost returns a size above limit, and maybe no data, for a longer stream.
func readAtMost(stream io.Reader, limit int64) (data []byte, size int64, err error) {
	if file, ok := stream.(fs.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			size = info.Size()
		}
	}
	if size > limit {
		return nil, size, nil
	}
	stream = io.LimitReader(stream, limit+1)
	// Growing a buffer costs more than the rest of a run on a chart with large
	// CRDs. Pages that are never written cost nothing, so a pipe gets a big one.
	for _, capacity := range []int64{cmp.Or(size, smallInput) + 1, largeInput} {
		if capacity <= int64(len(data)) {
			break
		}
		buffer := make([]byte, capacity)
		filled := copy(buffer, data)
		count, err := fill(stream, buffer[filled:])
		if data = buffer[:filled+count]; err != nil || len(data) < len(buffer) {
			return data, int64(len(data)), err
		}
	}
	data, err = io.ReadAll(io.MultiReader(bytes.NewReader(data), stream))
	return data, int64(len(data)), err
}

// fill is io.ReadFull, but keeps a stream's end apart from its own io.ErrUnexpectedEOF.
func fill(stream io.Reader, buffer []byte) (filled int, err error) {
	for count := 0; filled < len(buffer) && err == nil; filled += count {
		count, err = stream.Read(buffer[filled:])
	}
	if errors.Is(err, io.EOF) {
		return filled, nil
	}
	return filled, err
}
