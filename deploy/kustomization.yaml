# The chart's defaults, without Helm. In an overlay of your own, name your image under `images`.
# The namespace is also written inside the webhooks' match conditions; for another one, use the chart.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - crds.yaml
  - operator.yaml
