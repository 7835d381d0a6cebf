apiVersion: apps/v1
kind: Deployment
metadata:
  name: lockstock-release-worker
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: lockstock-release-worker}
  template:
    metadata:
      labels: {app.kubernetes.io/name: lockstock-release-worker}
      annotations:
        prometheus.io/port: "7413"
    spec:
      terminationGracePeriodSeconds: 30
      containers:
        - name: main
          command: [/usr/bin/lockstock-release-worker]
          env:
            - {name: LOCKSTOCK_METRICS_LISTEN, value: "http://0.0.0.0:7413"}
            - {name: LOCKSTOCK_AMQP_URL_FILE, value: /run/secrets/lockstock/amqp-url}
            - {name: LOCKSTOCK_TOKEN_FILE, value: /run/secrets/lockstock/token}
          ports:
            - {name: metrics, containerPort: 7413}
          resources:
            requests: {cpu: 50m, memory: 128Mi}
            limits: {cpu: "2", memory: 256Mi}
      volumes:
        - name: secrets
          secret:
            items:
              - {key: amqp-url, path: amqp-url}
              - {key: token, path: token}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: lockstock-release-worker
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: lockstock-release-worker}
