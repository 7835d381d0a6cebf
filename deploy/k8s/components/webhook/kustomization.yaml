# lockstock-webhook. Put your receiver's addresses in network.yaml, and supply:
#   Secret lockstock-webhook      url, secret
#   Secret lockstock-webhook-tls  tls.crt, tls.key; in production
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - webhook.yaml
  - network.yaml
components:
  - ../../base/every-server
