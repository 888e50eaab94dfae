# Redis and Flower, reachable only inside the cluster.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: state
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 20Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: redis
spec:
  strategy: {type: Recreate} # never two on one log
  selector:
    matchLabels: {app: redis}
  template:
    metadata:
      labels: {app: redis}
    spec:
      containers:
        - name: slotfill
          image: slotfill:cpu
          args: [server, redis, --bind, 0.0.0.0]
          env: [{name: SLOTFILL_HOME, value: /state}]
          readinessProbe:
            exec: {command: [slotfill, server, redis, --check]}
          resources:
            requests: {cpu: "1", memory: 2Gi}
          volumeMounts: [{name: state, mountPath: /state}]
      volumes:
        - name: state
          persistentVolumeClaim: {claimName: state}
---
apiVersion: v1
kind: Service
metadata:
  name: redis
spec:
  selector: {app: redis}
  ports: [{port: 6390}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: flower
spec:
  selector:
    matchLabels: {app: flower}
  template:
    metadata:
      labels: {app: flower}
    spec:
      containers:
        - name: slotfill
          image: slotfill:cpu
          args: [server, flower, --bind, 0.0.0.0]
          env: [{name: SLOTFILL_REDIS_HOST, value: redis}]
          readinessProbe:
            exec: {command: [slotfill, server, flower, --check]}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: flower
spec:
  selector: {app: flower}
  ports: [{port: 5555}]
