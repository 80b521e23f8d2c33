# More keys of pinfloat.dev/v1. Later releases must keep reading this file as it is.
guard: true
checks: {unpinned: error}
