# For .github/workflows of a Flux or Argo CD repository. It comments on each pull request with the images that change,
# and fails only on what the pull request brings. The action keeps pinfloat's cache only in a private repository.
name: Images

on: pull_request

permissions:
  contents: read
  packages: read
  pull-requests: write

concurrency: images-${{ github.ref }}

jobs:
  check:
    runs-on: ubuntu-latest
    defaults:
      run:
        shell: bash
    env:
      GH_TOKEN: ${{ github.token }}
      NUMBER: ${{ github.event.number }}
    steps:
      # GitHub checks out the merge, whose first parent is the branch that the pull request targets.
      - uses: actions/checkout@v4
        with: {fetch-depth: 2}
      - uses: pinfloat/pinfloat@main
      - name: Log in
        run: helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$GH_TOKEN"
      - name: List the images that change
        run: |
          pinfloat images . --base "$(git rev-parse --short HEAD^)" -o markdown |
            tee "$RUNNER_TEMP/comment.md" >> "$GITHUB_STEP_SUMMARY"
      # A fork's token cannot comment, so its pull request has the list only in the job's summary.
      - name: Post the comment, or update the last one
        if: ${{ !cancelled() && !github.event.pull_request.head.repo.fork }}
        run: |
          if [ ! -s "$RUNNER_TEMP/comment.md" ]; then
            echo "## Images could not be listed; see the job's log" > "$RUNNER_TEMP/comment.md"
          fi
          issues=repos/$GITHUB_REPOSITORY/issues
          own='.[] | select(.user.login == "github-actions[bot]" and (.body | startswith("## Images"))) | .id'
          id=$(gh api --paginate "$issues/$NUMBER/comments" --jq "$own" | tail -n 1)
          if [ -z "$id" ]; then
            gh api --method POST "$issues/$NUMBER/comments" --field "body=@$RUNNER_TEMP/comment.md" --silent
          else
            gh api --method PATCH "$issues/comments/$id" --field "body=@$RUNNER_TEMP/comment.md" --silent
          fi
      - name: Check what the pull request brings
        if: ${{ !cancelled() }}
        run: pinfloat verify . --base HEAD^ -o github
