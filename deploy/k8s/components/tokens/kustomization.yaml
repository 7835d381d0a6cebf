# Named tokens with roles. Supply the Secret lockstock-callers, with the key "tokens".
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: patch.yaml
    target: {kind: Deployment, name: lockstock-(order|stock|gateway)}
