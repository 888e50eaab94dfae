# The workers. KEDA sets the number of each stage's replicas.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: index
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 50Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: retrieval
spec:
  selector:
    matchLabels: {app: retrieval}
  template:
    metadata:
      labels: {app: retrieval}
    spec:
      containers:
        - name: slotfill
          image: slotfill:cpu
          args: [worker, retrieval, --index, /index]
          env: [{name: SLOTFILL_REDIS_HOST, value: redis}]
          readinessProbe:
            exec: {command: [slotfill, worker, retrieval, --check]}
          resources:
            requests: {cpu: 500m, memory: 1Gi}
          volumeMounts: [{name: index, mountPath: /index}]
      volumes:
        - name: index
          persistentVolumeClaim: {claimName: index}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: annotation
spec:
  selector:
    matchLabels: {app: annotation}
  template:
    metadata:
      labels: {app: annotation}
    spec:
      containers:
        - name: slotfill
          image: slotfill:cpu
          args: [worker, annotation, --threads, "1"]
          env: [{name: SLOTFILL_REDIS_HOST, value: redis}]
          readinessProbe:
            exec: {command: [slotfill, worker, annotation, --check]}
          resources:
            requests: {cpu: "1", memory: 1Gi}
---
# Without GPUs, use the cpu image, add `--threads, "1"` and drop the limit.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: classification
spec:
  selector:
    matchLabels: {app: classification}
  template:
    metadata:
      labels: {app: classification}
    spec:
      containers:
        - name: slotfill
          image: slotfill:cuda
          args: [worker, classification]
          env: [{name: SLOTFILL_REDIS_HOST, value: redis}]
          readinessProbe:
            exec: {command: [slotfill, worker, classification, --check]}
          resources:
            requests: {cpu: "1", memory: 3Gi}
            limits: {nvidia.com/gpu: 1}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: validation
spec:
  selector:
    matchLabels: {app: validation}
  template:
    metadata:
      labels: {app: validation}
    spec:
      containers:
        - name: slotfill
          image: slotfill:cpu
          args: [worker, validation]
          env: [{name: SLOTFILL_REDIS_HOST, value: redis}]
          readinessProbe:
            exec: {command: [slotfill, worker, validation, --check]}
          resources:
            requests: {cpu: 500m, memory: 512Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: coordinator
spec:
  selector:
    matchLabels: {app: coordinator}
  template:
    metadata:
      labels: {app: coordinator}
    spec:
      containers:
        - name: slotfill
          image: slotfill:cpu
          args: [worker, coordinator]
          env: [{name: SLOTFILL_REDIS_HOST, value: redis}]
          readinessProbe:
            exec: {command: [slotfill, worker, coordinator, --check]}
          resources:
            requests: {cpu: 250m, memory: 256Mi}
