# The four servers and two jobs. Apply it through an overlay, which says where MariaDB and RabbitMQ
# are. The Secret "lockstock" is yours to make: token, shop-token, order-db, stock-db and amqp-url.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: lockstock
resources:
  - namespace.yaml
  - order.yaml
  - stock.yaml
  - release-worker.yaml
  - gateway.yaml
  - audit.yaml
  - load.yaml
  - network.yaml
components:
  - every-server
patches:
  - {path: every-job.yaml, target: {kind: CronJob}}
configMapGenerator:
  # Every program gets these, and ignores those that it has no use for. A change restarts the pods.
  - name: lockstock-settings
    literals:
      - LOCKSTOCK_ORDER_URL=tcp://lockstock-order:7401
      - LOCKSTOCK_STOCK_URL=tcp://lockstock-stock:7402
