apiVersion: v1
kind: Service
metadata:
  name: mariadb
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: mariadb}
  ports:
    - {name: mysql, port: 3306, targetPort: mysql}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: mariadb
spec:
  serviceName: mariadb
  selector:
    matchLabels: {app.kubernetes.io/name: mariadb}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
  template:
    metadata:
      labels: {app.kubernetes.io/name: mariadb}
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
          image: mariadb:10.11
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          ports:
            - {name: mysql, containerPort: 3306}
          args:
            - --innodb-flush-log-at-trx-commit=1
            - --innodb-buffer-pool-size=512M
            - --innodb-log-file-size=256M
            - --character-set-server=utf8mb4
          env:
            - {name: MARIADB_ROOT_HOST, value: localhost}
            - {name: MARIADB_ROOT_PASSWORD_FILE, value: /run/secrets/mariadb/root-password}
          readinessProbe:
            exec:
              command: [healthcheck.sh, --connect, --innodb_initialized]
            timeoutSeconds: 5
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {cpu: "4", memory: 1536Mi}
          volumeMounts:
            - {name: data, mountPath: /var/lib/mysql}
            - {name: root-password, mountPath: /run/secrets/mariadb, readOnly: true}
            - {name: accounts, mountPath: /docker-entrypoint-initdb.d, readOnly: true}
            - {name: run, mountPath: /run/mysqld}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: root-password
          secret:
            secretName: mariadb
            defaultMode: 0440
            items:
              - {key: root-password, path: root-password}
        - name: accounts
          secret:
            secretName: mariadb
            defaultMode: 0440
            items:
              - {key: accounts.sql, path: accounts.sql}
        - {name: run, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
