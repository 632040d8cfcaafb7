# Tells Argo CD when one of our resources is healthy. Merge it into your argocd-cm:
#   kubectl patch configmap argocd-cm --namespace argocd --patch-file deploy/argocd-health.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  resource.customizations.health.towonel.io_TowonelTunnel: &check |
    local status = obj.status or {}
    if status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "the operator has not seen this version yet"}
    end
    local conditions = {}
    for _, condition in ipairs(status.conditions or {}) do
      conditions[condition.type] = condition
    end
    -- These reasons can pass by themselves, as while the first pod starts.
    local passing = {Reconciling = true, Pending = true, Unavailable = true}
    local tunnels = {TowonelTunnel = true, FrpTunnel = true, CloudflareTunnel = true, HeadscaleTunnel = true, OctaviaTunnel = true}
    local health = {status = "Healthy", message = status.summary}
    for _, name in ipairs(tunnels[obj.kind] and {"Ready", "Serving"} or {"Ready"}) do
      local condition = conditions[name] or {reason = "Pending", message = name .. " is not reported yet"}
      if condition.status ~= "True" and not passing[condition.reason] then
        return {status = "Degraded", message = condition.message}
      elseif condition.status ~= "True" then
        health = {status = "Progressing", message = condition.message}
      end
    end
    return health
  resource.customizations.health.towonel.io_TowonelAgent: *check
  resource.customizations.health.towonel.io_FrpTunnel: *check
  resource.customizations.health.towonel.io_FrpServer: *check
  resource.customizations.health.towonel.io_FrpVisitor: *check
  resource.customizations.health.towonel.io_CloudflareTunnel: *check
  resource.customizations.health.towonel.io_HeadscaleTunnel: *check
  resource.customizations.health.towonel.io_HeadscaleUser: *check
  resource.customizations.health.towonel.io_OctaviaTunnel: *check
