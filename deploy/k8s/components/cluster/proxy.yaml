# A proxy in each pod fails only with that pod. Behind a Service, one on a dead machine would keep
# its share of the connections until Kubernetes noticed.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: uses-galera
spec:
  template:
    spec:
      # TLS passes through the proxy, so the nodes' certificates must have this name.
      hostAliases:
        - {ip: 127.0.0.1, hostnames: [galera]}
      initContainers:
        - name: proxy
          # A sidecar: it starts before the service, and stops after it.
          restartPolicy: Always
          image: haproxy:3.0
          command: [haproxy, -db, -f, /etc/proxy/haproxy.cfg]
          envFrom:
            - configMapRef: {name: lockstock-proxy}
          volumeMounts:
            - {name: proxy-config, mountPath: /etc/proxy, readOnly: true}
          resources:
            requests: {cpu: 100m, memory: 32Mi}
            limits: {cpu: "1", memory: 128Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      volumes:
        - name: proxy-config
          configMap: {name: lockstock-proxy-config}
