# A connection must be allowed at both ends. The overlays add MariaDB and RabbitMQ.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: nothing-but-dns
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
      to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: kube-system}
          podSelector:
            matchLabels: {k8s-app: kube-dns}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: metrics-from-monitoring
spec:
  podSelector: {}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: metrics}]
      from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: gateway-from-clients
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: lockstock-gateway}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 7400}]
      from:
        # Put this label on your storefront's or your ingress controller's namespace.
        - namespaceSelector:
            matchLabels: {lockstock-client: "true"}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: order-from-callers
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: lockstock-order}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 7401}]
      from:
        - podSelector:
            matchExpressions:
              - key: app.kubernetes.io/name
                operator: In
                values:
                  - lockstock-gateway
                  - lockstock-release-worker
                  - lockstock-webhook
                  - lockstock-audit
                  - lockstock-load
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: callers-to-order
spec:
  podSelector:
    matchExpressions:
      - key: app.kubernetes.io/name
        operator: In
        values:
          - lockstock-gateway
          - lockstock-release-worker
          - lockstock-webhook
          - lockstock-audit
          - lockstock-load
  policyTypes: [Egress]
  egress:
    - ports: [{port: 7401}]
      to:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: lockstock-order}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: stock-from-callers
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: lockstock-stock}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 7402}]
      from:
        - podSelector:
            matchExpressions:
              - key: app.kubernetes.io/name
                operator: In
                values:
                  - lockstock-order
                  - lockstock-gateway
                  - lockstock-release-worker
                  - lockstock-webhook
                  - lockstock-audit
                  - lockstock-load
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: callers-to-stock
spec:
  podSelector:
    matchExpressions:
      - key: app.kubernetes.io/name
        operator: In
        values:
          - lockstock-order
          - lockstock-gateway
          - lockstock-release-worker
          - lockstock-webhook
          - lockstock-audit
          - lockstock-load
  policyTypes: [Egress]
  egress:
    - ports: [{port: 7402}]
      to:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: lockstock-stock}
