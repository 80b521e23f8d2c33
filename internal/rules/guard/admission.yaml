# Written by `pinfloat guard`. It needs Kubernetes 1.30 or later.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: pinfloat-guard
spec:
  failurePolicy: Fail
  matchConstraints:
    # This matches the object before the update too.
    objectSelector:
      matchLabels:
        pinfloat.dev/guard: enabled
    resourceRules:
      - apiGroups: [apps]
        apiVersions: ["*"]
        operations: [UPDATE]
        resources: [deployments, statefulsets, daemonsets]
      - apiGroups: [batch]
        apiVersions: ["*"]
        operations: [UPDATE]
        resources: [cronjobs]
  validations:
    - expression: has(object.metadata.labels) && 'pinfloat.dev/guard' in object.metadata.labels
      messageExpression: >-
        'this update drops the label pinfloat.dev/guard, so it did not go through pinfloat and would undo its policy.' +
        ' Deploy through pinfloat, as with helm upgrade --post-renderer pinfloat, or set guard: false in the policy to end the guard.' +
        ' In an emergency, run: kubectl label --overwrite -n ' + request.namespace + ' ' + request.resource.resource + '/' + request.name +
        ' pinfloat.dev/guard=disabled'
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: pinfloat-guard
spec:
  policyName: pinfloat-guard
  validationActions: [Deny]
