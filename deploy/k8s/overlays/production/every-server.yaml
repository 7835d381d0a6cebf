apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-server
spec:
  template:
    spec:
      # The hash is that of one version of one program, so each of those is spread by itself.
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: DoNotSchedule
          # Else a node that takes no pods would count as empty, and block a third replica.
          nodeTaintsPolicy: Honor
          labelSelector:
            matchExpressions: [{key: app.kubernetes.io/name, operator: Exists}]
          matchLabelKeys: [pod-template-hash]
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchExpressions: [{key: app.kubernetes.io/name, operator: Exists}]
          matchLabelKeys: [pod-template-hash]
      containers:
        - name: main
          volumeMounts:
            - {name: tls, mountPath: /run/secrets/tls, readOnly: true}
            - {name: authorities, mountPath: /run/authorities, readOnly: true}
      volumes:
        - name: tls
          secret: {defaultMode: 0440}
        - name: authorities
          configMap: {name: lockstock-authorities}
