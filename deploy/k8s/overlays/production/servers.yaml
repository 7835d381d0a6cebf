apiVersion: apps/v1
kind: Deployment
metadata:
  name: lockstock-order
spec:
  template:
    spec:
      containers:
        - name: main
          env:
            - {name: LOCKSTOCK_ORDER_LISTEN, value: "tls+tcp://0.0.0.0:7401"}
          resources:
            requests: {cpu: "1"}
      volumes:
        - name: tls
          secret: {secretName: lockstock-order-tls}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: lockstock-stock
spec:
  template:
    spec:
      containers:
        - name: main
          env:
            - {name: LOCKSTOCK_STOCK_LISTEN, value: "tls+tcp://0.0.0.0:7402"}
          resources:
            requests: {cpu: "1"}
      volumes:
        - name: tls
          secret: {secretName: lockstock-stock-tls}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: lockstock-gateway
spec:
  template:
    spec:
      containers:
        - name: main
          env:
            - {name: LOCKSTOCK_GATEWAY_LISTEN, value: "https://0.0.0.0:7400"}
          resources:
            requests: {cpu: "1"}
      volumes:
        - name: tls
          secret: {secretName: lockstock-gateway-tls}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: lockstock-release-worker
spec:
  template:
    spec:
      volumes:
        - name: tls
          secret: {secretName: lockstock-release-worker-tls}
