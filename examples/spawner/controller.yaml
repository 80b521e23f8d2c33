# The controller starts ingestor Jobs itself, from these three variables.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: controller
spec:
  selector:
    matchLabels: {app: controller}
  template:
    metadata:
      labels: {app: controller}
    spec:
      containers:
        - name: api
          image: ghcr.io/acme/controller:2.1.0
          env:
            - name: INGESTOR_IMAGE_REPOSITORY
              value: ghcr.io/acme/ingestor
            - name: INGESTOR_IMAGE_TAG
              value: "0.2"
            - name: INGESTOR_IMAGE_DIGEST
              value: sha256:cba06b5736faf67e54b07b561eae94395e774c517a7d910a54369e1263ccfbd4
