- id: pinfloat
  name: pinfloat check
  description: Renders all that this GitOps repository deploys, and checks it against the policy.
  language: golang
  entry: pinfloat check .
  # Any file may change what a release renders, and so may one that a commit deletes.
  pass_filenames: false
  always_run: true
