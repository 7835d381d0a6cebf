apiVersion: batch/v1
kind: CronJob
metadata:
  name: every-job
spec:
  jobTemplate:
    spec:
      template:
        spec:
          containers:
            - name: main
              volumeMounts:
                - {name: tls, mountPath: /run/secrets/tls, readOnly: true}
                - {name: authorities, mountPath: /run/authorities, readOnly: true}
          volumes:
            - name: tls
              secret: {secretName: lockstock-jobs-tls, defaultMode: 0440}
            - name: authorities
              configMap: {name: lockstock-authorities}
