# Build the Dockerfile, push it, and name it below. The settings, QDRANT_URL among them, come from a secret:
#   kubectl create secret generic dreamer --from-env-file=.env
apiVersion: batch/v1
kind: CronJob
metadata:
  name: dreamer
spec:
  schedule: "30 1 * * *"
  timeZone: Asia/Kolkata
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 10800
  jobTemplate:
    spec:
      activeDeadlineSeconds: 18000
      backoffLimit: 2
      podFailurePolicy:
        rules:
          # 2 needs a person. 3 is partly done, and a retry would get a fresh budget: the next night goes on.
          - action: FailJob
            onExitCodes: {containerName: dreamer, operator: In, values: [2, 3]}
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          containers:
            - name: dreamer
              image: dreamer:latest
              args: [run, --max-duration, 4h, --json, --quiet]
              envFrom:
                - secretRef: {name: dreamer}
              resources:
                requests: {cpu: 250m, memory: 512Mi}
                limits: {memory: 1Gi}
              securityContext:
                runAsNonRoot: true
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
              volumeMounts:
                # A large read is spooled here.
                - {name: tmp, mountPath: /tmp}
          volumes:
            - {name: tmp, emptyDir: {}}
