# 192.0.2.0/24 is reserved for examples. Put your servers' addresses in its place.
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
        - ipBlock: {cidr: 192.0.2.0/24}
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
    - ports: [{port: 5671}]
      to:
        - ipBlock: {cidr: 192.0.2.0/24}
