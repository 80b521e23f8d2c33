# A team's layer. It lifts platform.yaml if that is a plain layer, and fails if it is enforced.
guard: false
exempt:
  - {from: guarded, reason: we are in a hurry}
