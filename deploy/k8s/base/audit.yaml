apiVersion: batch/v1
kind: CronJob
metadata:
  name: lockstock-audit
spec:
  schedule: "17 3 * * *"
  jobTemplate:
    spec:
      activeDeadlineSeconds: 21600
      backoffLimit: 3
      # Only an unreachable service is worth another try. Exit 1 means faults, and 2 bad usage.
      podFailurePolicy:
        rules:
          - action: FailJob
            onExitCodes: {operator: In, values: [1, 2]}
      template:
        metadata:
          labels: {app.kubernetes.io/name: lockstock-audit}
        spec:
          containers:
            - name: main
              command: [/usr/bin/lockstock]
              args: [audit]
              env:
                - {name: LOCKSTOCK_TOKEN_FILE, value: /run/secrets/lockstock/token}
              resources:
                requests: {cpu: 100m, memory: 128Mi}
                limits: {cpu: "2", memory: 256Mi}
          volumes:
            - name: secrets
              secret:
                items:
                  - {key: token, path: token}
