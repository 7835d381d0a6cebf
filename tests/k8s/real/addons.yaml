# What a cluster's provider adds: DNS, set up as kubeadm does it, and a default storage class.
apiVersion: v1
kind: ServiceAccount
metadata: {name: coredns, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: coredns}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects:
  - {kind: ServiceAccount, name: coredns, namespace: kube-system}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: coredns, namespace: kube-system}
data:
  Corefile: |
    cluster.local:53 {
        errors
        ready
        kubernetes {
            ttl 30
        }
        cache 30
        loadbalance
    }
    .:53 {
        hosts /etc/coredns/outside
    }
  outside: |
    $outside_hosts
---
apiVersion: v1
kind: Pod
metadata:
  name: coredns
  namespace: kube-system
  labels: {k8s-app: kube-dns}
spec:
  serviceAccountName: coredns
  containers:
    - name: main
      image: $pause
      command: [/opt/coredns, -conf, /etc/coredns/Corefile]
      securityContext: {runAsUser: 0}
      readinessProbe:
        httpGet: {path: /ready, port: 8181}
        periodSeconds: 1
      volumeMounts:
        - {name: program, mountPath: /opt, readOnly: true}
        - {name: config, mountPath: /etc/coredns}
  volumes:
    - {name: program, hostPath: {path: "$deps/coredns/bin"}}
    - {name: config, configMap: {name: coredns}}
---
apiVersion: v1
kind: Service
metadata: {name: kube-dns, namespace: kube-system}
spec:
  clusterIP: $dns_ip
  selector: {k8s-app: kube-dns}
  ports:
    - {name: udp, port: 53, protocol: UDP}
    - {name: tcp, port: 53, protocol: TCP}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: local
  annotations: {storageclass.kubernetes.io/is-default-class: "true"}
provisioner: kubernetes.io/no-provisioner
