# A queue holds one message for each unit of work that waits. The slowest stage's holds about three for each worker,
# so a target of two adds replicas until another stage is the slowest or the maximum is reached. Retrieval and
# a GPU get through many units at a time, so their targets are higher.
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: redis
spec:
  secretTargetRef:
    - {parameter: password, name: slotfill, key: redis-password}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: retrieval
spec:
  scaleTargetRef: {name: retrieval}
  minReplicaCount: 1
  maxReplicaCount: 4
  triggers:
    - type: redis
      metadata:
        address: redis.slotfill.svc:6390
        listName: slotfill.retrieval
        listLength: "16"
      authenticationRef: {name: redis}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: annotation
spec:
  scaleTargetRef: {name: annotation}
  minReplicaCount: 1
  maxReplicaCount: 64
  triggers:
    - type: redis
      metadata:
        address: redis.slotfill.svc:6390
        listName: slotfill.annotation
        listLength: "2"
      authenticationRef: {name: redis}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: classification
spec:
  scaleTargetRef: {name: classification}
  minReplicaCount: 1
  maxReplicaCount: 4
  triggers:
    - type: redis
      metadata:
        address: redis.slotfill.svc:6390
        listName: slotfill.classification
        listLength: "16"
      authenticationRef: {name: redis}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: validation
spec:
  scaleTargetRef: {name: validation}
  minReplicaCount: 1
  maxReplicaCount: 8
  triggers:
    - type: redis
      metadata:
        address: redis.slotfill.svc:6390
        listName: slotfill.validation
        listLength: "4"
      authenticationRef: {name: redis}
