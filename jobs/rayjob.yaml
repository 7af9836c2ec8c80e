# One dealsim job on a cluster that KubeRay makes for it and removes afterwards.
#
# Set the image (twice) and the output, create the Secret, and `kubectl apply -f jobs/rayjob.yaml`.
#   kubectl create secret generic dealsim-storage \
#     --from-literal=AWS_ACCESS_KEY_ID=... --from-literal=AWS_SECRET_ACCESS_KEY=...
# jobs/Dockerfile builds the image, on the Ray that `rayVersion` names.
# It needs KubeRay 1.5.1 and Ray 2.52, or later ones, for `authOptions`.
apiVersion: v1
kind: ConfigMap
metadata:
  name: dealsim-job
data:
  job.toml: |
    seed = 2026
    output = "s3://your-bucket/holdem-tables"

    [starting_hands]
    games = ["holdem"]
    players = "2-10"
    deals = 400_000_000_000
---
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: dealsim
spec:
  entrypoint: python -m pipeline run /etc/dealsim/job.toml --address auto
  # After a failure, a new cluster resumes from the checkpoints. KubeRay 1.7 makes none if the reason is
  # JobStatusCheckTimeoutExceeded, as when the head stays out of reach: then delete this RayJob and apply it again.
  backoffLimit: 3
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: "2.61.0"
    enableInTreeAutoscaling: true
    authOptions:
      mode: token
    headGroupSpec:
      rayStartParams:
        num-cpus: "0" # the head only merges and writes
      template:
        spec:
          containers:
            - name: head
              image: your-registry/dealsim:your-tag
              envFrom:
                - secretRef:
                    name: dealsim-storage # only the head touches the storage
              resources:
                requests: { cpu: "2", memory: 8Gi }
                limits: { cpu: "2", memory: 8Gi }
              volumeMounts:
                - name: job
                  mountPath: /etc/dealsim
          volumes:
            - name: job
              configMap:
                name: dealsim-job
    workerGroupSpecs:
      - groupName: workers
        replicas: 1
        minReplicas: 0
        maxReplicas: 16
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: worker
                image: your-registry/dealsim:your-tag
                resources:
                  requests: { cpu: "8", memory: 8Gi }
                  limits: { cpu: "8", memory: 8Gi }
