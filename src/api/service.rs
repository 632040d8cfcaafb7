//! A slim view of a Service.

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde::{Deserialize, Deserializer, Serialize, de::IgnoredAny};

use super::{Meta, Text, Transport, names};

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Service {
    #[serde(rename = "metadata")]
    pub meta: Meta,
    pub spec: ServiceSpec,
    pub status: ServiceStatus,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ServiceSpec {
    pub ports: Box<[ServicePort]>,
    #[serde(rename = "clusterIP", deserialize_with = "is_none_word")]
    pub headless: bool,
    #[serde(rename = "selector", deserialize_with = "has_keys")]
    pub has_selector: bool,
    pub external_name: Option<Box<str>>,
    pub load_balancer_class: Option<Box<str>>,
    pub load_balancer_source_ranges: Box<[Box<str>]>,
    #[serde(rename = "loadBalancerIP", deserialize_with = "is_given")]
    pub asks_for_address: bool,
    #[serde(rename = "allocateLoadBalancerNodePorts")]
    pub allocates_node_ports: Option<bool>,
    /// Whether a node passes traffic only to its own pods.
    #[serde(rename = "externalTrafficPolicy", deserialize_with = "is_local_word")]
    pub is_node_local: bool,
    pub health_check_node_port: u16,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ServicePort {
    pub name: Box<str>,
    pub port: u16,
    /// 0 until the API server has picked one.
    pub node_port: u16,
    protocol: PortProtocol,
    pub app_protocol: Option<Box<str>>,
    target_port: Option<IntOrString>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum PortProtocol {
    #[default]
    Tcp,
    Udp,
    #[serde(other)]
    Other,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ServiceStatus {
    pub load_balancer: LoadBalancerStatus,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct LoadBalancerStatus {
    pub ingress: Box<[LoadBalancerAddress]>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LoadBalancerAddress {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ip: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ip_mode: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hostname: Option<String>,
}

impl Service {
    /// Whether it may say something to us. Others are kept only because they may be a Gateway's proxy.
    pub fn addresses_us(&self) -> bool {
        let class = self.spec.load_balancer_class.as_deref();
        class.is_some_and(|class| class.starts_with(names::PREFIX)) || !self.meta.annotations.is_empty()
    }

    /// Whether its author, not a pod selector, decides where traffic goes.
    pub fn leads_anywhere(&self) -> bool {
        self.spec.external_name.is_some() || !self.spec.has_selector
    }

    /// The port to dial at the Service's DNS name. A headless Service has no proxy to translate ports.
    pub fn dial_port(&self, port: &ServicePort) -> Option<u16> {
        match &port.target_port {
            Some(IntOrString::Int(target @ 1..)) if self.spec.headless => u16::try_from(*target).ok(),
            Some(IntOrString::String(_)) if self.spec.headless => None,
            _ => Some(port.port),
        }
    }
}

impl ServicePort {
    /// Nothing for SCTP.
    pub fn transport(&self) -> Option<Transport> {
        match self.protocol {
            PortProtocol::Tcp => Some(Transport::Tcp),
            PortProtocol::Udp => Some(Transport::Udp),
            PortProtocol::Other => None,
        }
    }

    pub fn targets(&self, number: u16) -> bool {
        self.target_port == Some(IntOrString::Int(number.into()))
    }

    pub fn is(&self, transport: Transport) -> bool {
        self.transport() == Some(transport)
    }
}

fn is_none_word<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    Ok(Text::deserialize(deserializer)?.0 == "None")
}

fn is_local_word<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    Ok(Text::deserialize(deserializer)?.0 == "Local")
}

fn is_given<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    Ok(!Text::deserialize(deserializer)?.0.is_empty())
}

fn has_keys<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    Ok(!std::collections::BTreeMap::<Text, IgnoredAny>::deserialize(deserializer)?.is_empty())
}
