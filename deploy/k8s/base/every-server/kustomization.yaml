# A component, so that a server which is added to the base can share it.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - {path: patch.yaml, target: {kind: Deployment, name: lockstock-.*}}
