# For a Galera cluster and a RabbitMQ cluster of yours. Put their nodes' addresses here and in
# network.yaml. In the Secret lockstock:
#   order-db, stock-db  name galera:3306, which is the pod's own proxy
#   amqp-url            has a URL for each node, with commas between
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - network.yaml
patches:
  - path: proxy.yaml
    target: {kind: Deployment, name: lockstock-(order|stock)}
configMapGenerator:
  - name: lockstock-proxy-config
    files: [haproxy.cfg]
  - name: lockstock-proxy
    literals:
      - PROXY_LISTEN=127.0.0.1:3306
      # In order of preference. HAProxy looks a name up only when it starts.
      - GALERA_1=192.0.2.11:3306
      - GALERA_2=192.0.2.12:3306
      - GALERA_3=192.0.2.13:3306
  - name: lockstock-settings
    behavior: merge
    literals:
      - LOCKSTOCK_AMQP_MANAGEMENT_URL=https://rabbitmq-1.example.com:15671,https://rabbitmq-2.example.com:15671,https://rabbitmq-3.example.com:15671
