# Values for the argo-cd Helm chart.
repoServer:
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
  extraContainers:
    - name: pinfloat
      # The repo-server's own image brings Helm and Git.
      image: >-
        {{ default .Values.global.image.repository .Values.repoServer.image.repository }}:{{
        default (include "argo-cd.defaultTag" .) .Values.repoServer.image.tag }}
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
