# There is no version, so apps name the plugin plainly, and no discover rule, so
# it runs only for apps that name it.
apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: pinfloat
spec:
  generate:
    command: [pinfloat, argocd, generate]
  parameters:
    dynamic:
      command: [pinfloat, argocd, parameters]
