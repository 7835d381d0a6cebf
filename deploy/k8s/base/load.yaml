# The template of a Job. Its orders are real, so it runs only when you ask:
#   kubectl create job load --from=cronjob/lockstock-load
# It ends by cancelling them, and removing its stock.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: lockstock-load
spec:
  suspend: true
  schedule: "@yearly"
  jobTemplate:
    spec:
      activeDeadlineSeconds: 3600
      backoffLimit: 0
      ttlSecondsAfterFinished: 86400
      template:
        metadata:
          labels: {app.kubernetes.io/name: lockstock-load}
        spec:
          containers:
            - name: main
              command: [/usr/bin/lockstock]
              args: [load, --scenario=spread, --concurrency=256, --orders=5000]
              env:
                - {name: LOCKSTOCK_TOKEN_FILE, value: /run/secrets/lockstock/token}
              resources:
                requests: {cpu: 500m, memory: 128Mi}
                limits: {cpu: "2", memory: 256Mi}
          volumes:
            - name: secrets
              secret:
                items:
                  - {key: token, path: token}
