# A slotfill cluster that scales on its queues. It needs KEDA and a secret; docs/deploy.md has the steps.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: slotfill
resources:
  - servers.yaml
  - workers.yaml
  - scaling.yaml
patches:
  - path: every-pod.yaml
    target:
      kind: Deployment
# Set newName to where you pushed the images.
images:
  - name: slotfill
    newName: slotfill
