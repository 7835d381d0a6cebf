apiVersion: v1
kind: Service
metadata:
  name: rabbitmq
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: rabbitmq}
  ports:
    - {name: amqp, port: 5672, targetPort: amqp}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: rabbitmq
spec:
  serviceName: rabbitmq
  selector:
    matchLabels: {app.kubernetes.io/name: rabbitmq}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 2Gi}
  template:
    metadata:
      labels: {app.kubernetes.io/name: rabbitmq}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: main
          image: rabbitmq:4.2
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          ports:
            - {name: amqp, containerPort: 5672}
          readinessProbe:
            tcpSocket: {port: amqp}
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {cpu: "2", memory: 1Gi}
          volumeMounts:
            # Erlang refuses its cookie once fsGroup has opened it up, so the home is not kept.
            - {name: home, mountPath: /var/lib/rabbitmq}
            - {name: data, mountPath: /var/lib/rabbitmq/mnesia}
            - {name: settings, mountPath: /etc/rabbitmq/conf.d, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: settings
          projected:
            defaultMode: 0440
            sources:
              - configMap: {name: rabbitmq}
              - secret: {name: rabbitmq}
        - {name: home, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
