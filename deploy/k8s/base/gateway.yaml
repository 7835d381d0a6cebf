apiVersion: apps/v1
kind: Deployment
metadata:
  name: lockstock-gateway
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: lockstock-gateway}
  template:
    metadata:
      labels: {app.kubernetes.io/name: lockstock-gateway}
      annotations:
        prometheus.io/port: "7410"
        cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: tmp
    spec:
      terminationGracePeriodSeconds: 40
      containers:
        - name: main
          command: [/usr/bin/lockstock-gateway]
          env:
            - {name: LOCKSTOCK_GATEWAY_LISTEN, value: "http://0.0.0.0:7400"}
            - {name: LOCKSTOCK_METRICS_LISTEN, value: "http://0.0.0.0:7410"}
            - {name: LOCKSTOCK_TOKEN_FILE, value: /run/secrets/lockstock/token}
            - {name: LOCKSTOCK_SHOP_TOKEN_FILE, value: /run/secrets/lockstock/shop-token}
          ports:
            - {name: http, containerPort: 7400}
            - {name: metrics, containerPort: 7410}
          resources:
            requests: {cpu: 250m, memory: 128Mi}
            # Above the worst case; see "Memory" in docs/operating.md.
            limits: {cpu: "2", memory: 1Gi}
          lifecycle:
            # It stops listening at SIGTERM, so the proxies must have dropped it by then.
            preStop:
              sleep: {seconds: 10}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        # For commands that are run in this pod: an export waits here until it is whole.
        - {name: tmp, emptyDir: {}}
        - name: secrets
          secret:
            items:
              - {key: token, path: token}
              - {key: shop-token, path: shop-token}
---
apiVersion: v1
kind: Service
metadata:
  name: lockstock-gateway
spec:
  selector: {app.kubernetes.io/name: lockstock-gateway}
  ports:
    - {name: http, port: 7400, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: lockstock-gateway
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: lockstock-gateway}
