name: Install pinfloat
description: >-
  Puts pinfloat on the PATH, built from the ref that the workflow names. Later runs take that build from the cache.
  A run that builds it also installs Go, so set up a Go of your own after this step.

inputs:
  cache:
    description: >-
      Whether to keep fetched charts and rendered releases between runs: true, false or private. They may hold Secrets,
      and a fork's pull request can restore a cache, so the default keeps them only in a private repository.
    default: private

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      env:
        CACHE: ${{ inputs.cache }}
        REF: ${{ github.action_ref }}
      run: |
        case $CACHE in
          true | false | private) ;;
          *) echo "::error::The input cache must be true, false or private." && exit 1 ;;
        esac
        # A branch moves, so the build is known by its source and not by its ref.
        cd "$GITHUB_ACTION_PATH"
        sum=$(find go.mod go.sum cmd internal pkg -type f | LC_ALL=C sort | xargs git hash-object | git hash-object --stdin)
        version=${REF:-devel}
        echo "version=${version//[^A-Za-z0-9._-]/-}" >> "$GITHUB_OUTPUT"
        echo "sum=$sum" >> "$GITHUB_OUTPUT"
        echo "$RUNNER_TEMP/pinfloat" >> "$GITHUB_PATH"

    - id: restore
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/pinfloat
        key: pinfloat-build-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.version }}-${{ steps.source.outputs.sum }}

    - if: steps.restore.outputs.cache-hit != 'true'
      uses: actions/setup-go@v5
      with: {go-version: "1.26", cache: false}

    - if: steps.restore.outputs.cache-hit != 'true'
      shell: bash
      env:
        CGO_ENABLED: "0"
        VERSION: ${{ steps.source.outputs.version }}
      run: >-
        go -C "$GITHUB_ACTION_PATH" build -trimpath -buildvcs=false -ldflags "-s -w -X main.releaseVersion=$VERSION"
        -o "$RUNNER_TEMP/pinfloat/" ./cmd/pinfloat

    # This is saved at once, since a job whose check fails saves nothing at its end.
    - if: steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/pinfloat
        key: ${{ steps.restore.outputs.cache-primary-key }}

    - if: inputs.cache == 'true' || inputs.cache == 'private' && github.event.repository.private
      uses: actions/cache@v4
      with:
        path: |
          ~/.cache/pinfloat
          ~/Library/Caches/pinfloat
          ~/AppData/Local/pinfloat
        key: pinfloat-cache-${{ runner.os }}-${{ github.run_id }}-${{ github.job }}
        restore-keys: pinfloat-cache-${{ runner.os }}-
