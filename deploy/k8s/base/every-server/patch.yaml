apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-server
spec:
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
    spec:
      automountServiceAccountToken: false
      # Else each Service would add variables such as LOCKSTOCK_ORDER_PORT.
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
          # So that kubectl describe names a bad setting.
          terminationMessagePolicy: FallbackToLogsOnError
          envFrom:
            - configMapRef: {name: lockstock-settings}
          volumeMounts:
            - {name: secrets, mountPath: /run/secrets/lockstock, readOnly: true}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          # Not /readyz, which fails for as long as a migration takes.
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 1
            failureThreshold: 30
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 3
            timeoutSeconds: 3
