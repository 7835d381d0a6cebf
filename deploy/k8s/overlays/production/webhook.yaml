apiVersion: apps/v1
kind: Deployment
metadata:
  name: lockstock-webhook
spec:
  # One posts, and the other stands by.
  replicas: 2
  template:
    spec:
      volumes:
        - name: tls
          secret: {secretName: lockstock-webhook-tls}
