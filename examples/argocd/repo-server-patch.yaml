# A patch for the repo-server of Argo CD's install manifests, for kubectl patch or for kustomize.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-repo-server
spec:
  template:
    spec:
      initContainers:
        - name: install-pinfloat
          image: registry.example.com/pinfloat:1
          args: [argocd, install, /home/argocd/cmp-server/config]
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: pinfloat, mountPath: /home/argocd/cmp-server/config}
      containers:
        - name: pinfloat
          # This brings Helm and Git. Name the version that your repo-server has, so that both render alike.
          image: quay.io/argoproj/argocd:v3.2.12
          command: [/var/run/argocd/argocd-cmp-server]
          # Charts are cached under HOME, and only /tmp is writable.
          env: [{name: HOME, value: /tmp}]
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
            - {name: pinfloat, mountPath: /home/argocd/cmp-server/config, readOnly: true}
            # The repo-server's own /tmp holds other apps' repositories.
            - {name: pinfloat-tmp, mountPath: /tmp}
      volumes:
        - {name: pinfloat, emptyDir: {}}
        - {name: pinfloat-tmp, emptyDir: {}}
