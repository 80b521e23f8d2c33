# For .github/workflows. On a schedule it proposes new builds in a pull request. On a branch where
# another tool has bumped a chart, it adds the lock entries and the overlay that the new chart needs.
name: Update images

on:
  schedule:
    - cron: "17 5 * * 1-5"
  workflow_dispatch:
  push:
    branches: ["renovate/**"]

permissions:
  contents: write
  packages: read
  pull-requests: write

concurrency: update-images-${{ github.ref }}

jobs:
  update:
    runs-on: ubuntu-latest
    defaults:
      run:
        shell: bash
    env:
      GH_TOKEN: ${{ github.token }}
      GIT_AUTHOR_NAME: github-actions[bot]
      GIT_AUTHOR_EMAIL: github-actions[bot]@users.noreply.github.com
      GIT_COMMITTER_NAME: github-actions[bot]
      GIT_COMMITTER_EMAIL: github-actions[bot]@users.noreply.github.com
    steps:
      - uses: actions/checkout@v4
      - uses: pinfloat/pinfloat@main
      - name: Restore the sightings for minAge
        uses: actions/cache/restore@v4
        with:
          path: pinfloat.lock.seen
          key: sightings-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: sightings-
      - name: Log in
        run: helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$GH_TOKEN"
      - name: Update the lock file
        run: |
          builds=(--update --describe --keep-going)
          # A chart's bump takes no new build of any other image.
          if [ "$GITHUB_EVENT_NAME" = push ]; then builds=(--describe); fi
          # This starts at the top, since a run for one cluster would prune the entries of another.
          pinfloat lock . --prune "${builds[@]}" -o markdown > "$RUNNER_TEMP/body.md"
      - name: Keep the sightings, also after a failure
        if: ${{ !cancelled() && hashFiles('pinfloat.lock.seen') != '' }}
        uses: actions/cache/save@v4
        with:
          path: pinfloat.lock.seen
          key: sightings-${{ github.run_id }}-${{ github.run_attempt }}
      - name: Write the overlay, check it, and commit to the branch or open the pull request
        if: ${{ !cancelled() }}
        run: |
          pinfloat overlay clusters/prod --component clusters/pins/prod
          pinfloat check . -o github
          git add --all -- . ':!*.seen'
          if git diff --cached --quiet; then exit 0; fi
          title="Update the images"
          git commit -m "$title"
          if [ "$GITHUB_EVENT_NAME" = push ]; then
            git push origin HEAD
            exit 0
          fi
          branch=update-images
          git push --force origin "HEAD:refs/heads/$branch"
          if [ -z "$(gh pr list --head "$branch" --json number --jq '.[].number')" ]; then
            gh pr create --head "$branch" --title "$title" --body-file "$RUNNER_TEMP/body.md"
          else
            gh pr edit "$branch" --body-file "$RUNNER_TEMP/body.md"
          fi
