apiVersion: apps/v1
kind: Deployment
metadata:
  name: lockstock-order
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: lockstock-order}
  template:
    metadata:
      labels: {app.kubernetes.io/name: lockstock-order}
      annotations:
        prometheus.io/port: "7411"
    spec:
      terminationGracePeriodSeconds: 70
      containers:
        - name: main
          command: [/usr/bin/lockstock-order]
          env:
            - {name: LOCKSTOCK_ORDER_LISTEN, value: "tcp://0.0.0.0:7401"}
            - {name: LOCKSTOCK_METRICS_LISTEN, value: "http://0.0.0.0:7411"}
            - {name: LOCKSTOCK_ORDER_DB_FILE, value: /run/secrets/lockstock/order-db}
            - {name: LOCKSTOCK_AMQP_URL_FILE, value: /run/secrets/lockstock/amqp-url}
            - {name: LOCKSTOCK_TOKEN_FILE, value: /run/secrets/lockstock/token}
            - {name: LOCKSTOCK_SHOP_TOKEN_FILE, value: /run/secrets/lockstock/shop-token}
          ports:
            - {name: rpc, containerPort: 7401}
            - {name: metrics, containerPort: 7411}
          resources:
            requests: {cpu: 250m, memory: 128Mi}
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
              - {key: order-db, path: order-db}
              - {key: amqp-url, path: amqp-url}
              - {key: token, path: token}
              - {key: shop-token, path: shop-token}
---
apiVersion: v1
kind: Service
metadata:
  name: lockstock-order
spec:
  # Headless: callers resolve every pod, and balance by themselves.
  clusterIP: None
  selector: {app.kubernetes.io/name: lockstock-order}
  ports:
    - {name: rpc, port: 7401, targetPort: rpc}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: lockstock-order
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: lockstock-order}
