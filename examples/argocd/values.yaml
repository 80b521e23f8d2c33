# Values for the argo-cd Helm chart.
repoServer:
  extraContainers:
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
