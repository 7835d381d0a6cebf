# The overlay's own policies must admit every node of both clusters.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: stock-to-rabbitmq-management
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: lockstock-stock}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 15671}]
      to:
        # Reserved for examples. Put your brokers' addresses in its place.
        - ipBlock: {cidr: 192.0.2.0/24}
