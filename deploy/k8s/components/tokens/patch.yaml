apiVersion: apps/v1
kind: Deployment
metadata:
  name: checks-tokens
spec:
  template:
    spec:
      containers:
        - name: main
          env:
            - {name: LOCKSTOCK_TOKENS_FILE, value: /run/secrets/callers/tokens}
          volumeMounts:
            # With a subPath, the pod would never see a change.
            - {name: callers, mountPath: /run/secrets/callers, readOnly: true}
      volumes:
        - name: callers
          secret: {secretName: lockstock-callers, defaultMode: 0440}
