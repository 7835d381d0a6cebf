# Outside servers, TLS with mutual RPC, and at least two replicas of each program.
# Name your image here and your servers' addresses in network.yaml, and supply:
#   Secret lockstock                 token, shop-token, order-db, stock-db, amqp-url
#   Secret lockstock-NAME-tls        tls.crt, tls.key; for order, stock, release-worker, gateway, jobs
#   ConfigMap lockstock-authorities  servers.crt, clients.crt
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: lockstock
resources:
  - ../../base
  - autoscaling.yaml
  - network.yaml
# The kustomization.yaml of each says what it needs.
components:
  # - ../../components/cluster
  # - ../../components/tokens
  # - ../../components/webhook
images:
  - {name: lockstock, newName: registry.example.com/lockstock}
replicas:
  - {name: lockstock-release-worker, count: 2}
patches:
  - {path: every-server.yaml, target: {kind: Deployment}}
  - {path: every-job.yaml, target: {kind: CronJob}}
  - path: servers.yaml
  # With a target, a patch may match nothing.
  - {path: webhook.yaml, target: {kind: Deployment, name: lockstock-webhook}}
configMapGenerator:
  - name: lockstock-settings
    behavior: merge
    literals:
      - LOCKSTOCK_ORDER_URL=tls+tcp://lockstock-order:7401
      - LOCKSTOCK_STOCK_URL=tls+tcp://lockstock-stock:7402
      - LOCKSTOCK_TLS_CERT=/run/secrets/tls/tls.crt
      - LOCKSTOCK_TLS_KEY=/run/secrets/tls/tls.key
      - LOCKSTOCK_TLS_CA=/run/authorities/servers.crt
      - LOCKSTOCK_TLS_CLIENT_CA=/run/authorities/clients.crt
