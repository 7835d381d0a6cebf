apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: mariadb-from-callers
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: mariadb}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 3306}]
      from:
        - podSelector:
            matchExpressions:
              - key: app.kubernetes.io/name
                operator: In
                values: [lockstock-order, lockstock-stock]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: callers-to-mariadb
spec:
  podSelector:
    matchExpressions:
      - key: app.kubernetes.io/name
        operator: In
        values: [lockstock-order, lockstock-stock]
  policyTypes: [Egress]
  egress:
    - ports: [{port: 3306}]
      to:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: mariadb}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: rabbitmq-from-callers
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: rabbitmq}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 5672}]
      from:
        - podSelector:
            matchExpressions:
              - key: app.kubernetes.io/name
                operator: In
                values: [lockstock-order, lockstock-stock, lockstock-release-worker]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: callers-to-rabbitmq
spec:
  podSelector:
    matchExpressions:
      - key: app.kubernetes.io/name
        operator: In
        values: [lockstock-order, lockstock-stock, lockstock-release-worker]
  policyTypes: [Egress]
  egress:
    - ports: [{port: 5672}]
      to:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: rabbitmq}
