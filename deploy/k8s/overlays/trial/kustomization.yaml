# One replica of everything, with a MariaDB and a RabbitMQ of its own, and no TLS.
#   kubectl apply -k deploy/k8s/overlays/trial
#   deploy/k8s/overlays/trial/make-secrets | kubectl create -f -
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: lockstock-trial
resources:
  - ../../base
  - mariadb.yaml
  - rabbitmq.yaml
  - network.yaml
# Each of these needs a Secret of its own, which its kustomization.yaml names.
components:
  # - ../../components/tokens
  # - ../../components/webhook
images:
  # As it is, the nodes must have the image already. Else name your registry's copy.
  - {name: lockstock, newName: lockstock}
configMapGenerator:
  - name: lockstock-settings
    behavior: merge
    literals:
      - LOCKSTOCK_LOG_LEVEL=info
  - name: rabbitmq
    files: [rabbitmq.conf]
