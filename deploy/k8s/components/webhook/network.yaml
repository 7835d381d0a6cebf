apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: webhook-to-receiver
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: lockstock-webhook}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 443}]
      to:
        # Reserved for examples. Put your receiver's addresses, or its namespace, in its place.
        - ipBlock: {cidr: 192.0.2.0/24}
