apiVersion: batch/v1
kind: Job
metadata:
  name: train
  namespace: {{ .Values.namespace }}
spec:
  template:
    metadata:
      labels: {app: train}
    spec:
      restartPolicy: Never
      serviceAccountName: {{ .Values.serviceAccountName }}
      containers:
        - name: train
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag }}"
          args: {{ toJson .Values.args }}
          volumeMounts:
            - {name: data, mountPath: {{ .Values.dataMountPath }}}
      volumes:
        - {name: data, emptyDir: {}}
