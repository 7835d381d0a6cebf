apiVersion: v1
kind: Namespace
metadata:
  name: lockstock
  labels:
    pod-security.kubernetes.io/enforce: restricted
