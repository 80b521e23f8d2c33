# A kustomize patch for Argo CD's install manifests.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-repo-server
spec:
  template:
    spec:
      containers:
        - name: pinfloat
          image: registry.example.com/pinfloat-argocd:1
          command: [/var/run/argocd/argocd-cmp-server]
          securityContext:
            runAsNonRoot: true
            runAsUser: 999
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: var-files, mountPath: /var/run/argocd}
            - {name: plugins, mountPath: /home/argocd/cmp-server/plugins}
            # Not the repo-server's own /tmp, which holds other apps' repositories.
            - {name: pinfloat-tmp, mountPath: /tmp}
      volumes:
        - {name: pinfloat-tmp, emptyDir: {}}
