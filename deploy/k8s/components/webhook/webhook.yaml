apiVersion: apps/v1
kind: Deployment
metadata:
  name: lockstock-webhook
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: lockstock-webhook}
  template:
    metadata:
      labels: {app.kubernetes.io/name: lockstock-webhook}
      annotations:
        prometheus.io/port: "7414"
    spec:
      terminationGracePeriodSeconds: 30
      containers:
        - name: main
          command: [/usr/bin/lockstock-webhook]
          env:
            - {name: LOCKSTOCK_METRICS_LISTEN, value: "http://0.0.0.0:7414"}
            - {name: LOCKSTOCK_TOKEN_FILE, value: /run/secrets/lockstock/token}
            - {name: LOCKSTOCK_WEBHOOK_URL_FILE, value: /run/secrets/webhook/url}
            - {name: LOCKSTOCK_WEBHOOK_SECRET_FILE, value: /run/secrets/webhook/secret}
          ports:
            - {name: metrics, containerPort: 7414}
          resources:
            requests: {cpu: 50m, memory: 128Mi}
            limits: {cpu: "2", memory: 256Mi}
          volumeMounts:
            - {name: webhook, mountPath: /run/secrets/webhook, readOnly: true}
      volumes:
        - name: secrets
          secret:
            items:
              - {key: token, path: token}
        - name: webhook
          secret: {secretName: lockstock-webhook, defaultMode: 0440}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: lockstock-webhook
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: lockstock-webhook}
