# The image keeps its tag. Its digest from pinfloat.lock goes into a pod
# annotation, so the Deployment rolls exactly when the lock entry moves.
images:
  - match: "**:latest"
    rollOnChange: true
