# More replicas split the batches, so one is added only when the others' CPU is nearly full.
# docs/settings.md says how many connections each opens, which MariaDB's max_connections must allow.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: lockstock-order
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: lockstock-order}
  minReplicas: 2
  maxReplicas: 4
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 80}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: lockstock-stock
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: lockstock-stock}
  minReplicas: 2
  maxReplicas: 4
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 80}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: lockstock-gateway
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: lockstock-gateway}
  minReplicas: 2
  maxReplicas: 8
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 80}
