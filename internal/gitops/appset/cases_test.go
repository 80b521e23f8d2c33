package appset_test

import (
	"testing"

	"github.com/pinfloat/pinfloat/internal/testkit/gitopstest"
)

func TestMain(m *testing.M) { gitopstest.Main(m) }

func TestCases(t *testing.T) { gitopstest.RunCases(t) }
