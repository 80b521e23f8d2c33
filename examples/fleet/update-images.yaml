# For .github/workflows. On a schedule it proposes new builds for staging.
# Run by hand for prod, it proposes what staging has.
name: Update images

on:
  schedule:
    - cron: "17 5 * * 1-5"
  workflow_dispatch:
    inputs:
      environment:
        description: The environment to update
        type: choice
        options: [staging, prod]

permissions:
  contents: write
  packages: read
  pull-requests: write

concurrency: update-images

jobs:
  update:
    runs-on: ubuntu-latest
    defaults:
      run:
        shell: bash
    env:
      ENVIRONMENT: ${{ inputs.environment || 'staging' }}
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
      - uses: pinfloat/pinfloat@main
      - name: Restore the sightings for minAge
        uses: actions/cache/restore@v4
        with:
          path: staging.lock.seen
          key: sightings-staging-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: sightings-staging-
      - name: Log in
        run: helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$GH_TOKEN"
      - name: Update the lock file
        run: |
          builds=(--update --describe --keep-going)
          if [ "$ENVIRONMENT" = prod ]; then builds=(--from staging.lock); fi
          helm template shop chart |
            pinfloat lock -p base.yaml -p "$ENVIRONMENT.yaml" "${builds[@]}" -o markdown > "$RUNNER_TEMP/body.md"
      - name: Keep the sightings, also after a failure
        if: ${{ !cancelled() && hashFiles('staging.lock.seen') != '' }}
        uses: actions/cache/save@v4
        with:
          path: staging.lock.seen
          key: sightings-staging-${{ github.run_id }}-${{ github.run_attempt }}
      - name: Open the pull request, for the entries that succeeded
        if: ${{ !cancelled() }}
        run: |
          if [ -z "$(git status --porcelain "$ENVIRONMENT.lock")" ]; then exit 0; fi
          branch=images/$ENVIRONMENT
          title="Update the images of $ENVIRONMENT"
          git switch --force-create "$branch"
          git add "$ENVIRONMENT.lock"
          git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' commit -m "$title"
          git push --force origin "$branch"
          if [ -z "$(gh pr list --head "$branch" --json number --jq '.[].number')" ]; then
            gh pr create --head "$branch" --title "$title" --body-file "$RUNNER_TEMP/body.md"
          else
            gh pr edit "$branch" --body-file "$RUNNER_TEMP/body.md"
          fi
