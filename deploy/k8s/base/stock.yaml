apiVersion: apps/v1
kind: Deployment
metadata:
  name: lockstock-stock
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: lockstock-stock}
  template:
    metadata:
      labels: {app.kubernetes.io/name: lockstock-stock}
      annotations:
        prometheus.io/port: "7412"
    spec:
      terminationGracePeriodSeconds: 70
      containers:
        - name: main
          command: [/usr/bin/lockstock-stock]
          env:
            - {name: LOCKSTOCK_STOCK_LISTEN, value: "tcp://0.0.0.0:7402"}
            - {name: LOCKSTOCK_METRICS_LISTEN, value: "http://0.0.0.0:7412"}
            - {name: LOCKSTOCK_STOCK_DB_FILE, value: /run/secrets/lockstock/stock-db}
            - {name: LOCKSTOCK_AMQP_URL_FILE, value: /run/secrets/lockstock/amqp-url}
            - {name: LOCKSTOCK_TOKEN_FILE, value: /run/secrets/lockstock/token}
            - {name: LOCKSTOCK_SHOP_TOKEN_FILE, value: /run/secrets/lockstock/shop-token}
          ports:
            - {name: rpc, containerPort: 7402}
            - {name: metrics, containerPort: 7412}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            # Above the worst case; see "Memory" in docs/operating.md.
            limits: {cpu: "2", memory: 1Gi}
          lifecycle:
            # Callers must find the new pods first: 30 s of DNS cache, and 5 s of their own.
            preStop:
              sleep: {seconds: 40}
      volumes:
        - name: secrets
          secret:
            items:
              - {key: stock-db, path: stock-db}
              - {key: amqp-url, path: amqp-url}
              - {key: token, path: token}
              - {key: shop-token, path: shop-token}
---
apiVersion: v1
kind: Service
metadata:
  name: lockstock-stock
spec:
  # Headless: callers resolve every pod, and balance by themselves.
  clusterIP: None
  selector: {app.kubernetes.io/name: lockstock-stock}
  ports:
    - {name: rpc, port: 7402, targetPort: rpc}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: lockstock-stock
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: lockstock-stock}
