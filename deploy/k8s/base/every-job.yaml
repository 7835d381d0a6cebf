apiVersion: batch/v1
kind: CronJob
metadata:
  name: every-job
spec:
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            runAsGroup: 65532
            fsGroup: 65532
            seccompProfile: {type: RuntimeDefault}
          volumes:
            - name: secrets
              secret: {secretName: lockstock, defaultMode: 0440}
          containers:
            - name: main
              image: lockstock:0.3.0
              envFrom:
                - configMapRef: {name: lockstock-settings}
              volumeMounts:
                - {name: secrets, mountPath: /run/secrets/lockstock, readOnly: true}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
