// Package yamledit edits YAML and JSON in place. It splits a stream into
// documents, reads each one as Kubernetes' parser does (the last duplicate key
// counts, a later merge key wins, "yes" is a boolean), records edits against
// that reading, and turns them into splices of the original bytes. It knows
// nothing of Kubernetes objects.
package yamledit

import "fmt"

// Limits on one document.
const (
	MaxDocumentBytes = 32 << 20
	MaxDepth         = 1000
	// MaxAliasNodes bounds the nodes that aliases may add to a document.
	MaxAliasNodes = 250_000
)

// Error is a fault at a line of the whole stream. It never quotes a value,
// because the value may be a secret.
type Error struct {
	Line    int
	Message string
	// Limit is set when the input is well formed but too large.
	Limit bool
	// StrayStar is set when an unquoted value starts with * or &, and is no alias or anchor.
	StrayStar bool
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }
