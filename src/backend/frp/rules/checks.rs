//! Checks of single fields that several of frp's resources have.

use std::fmt::Display;

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use crate::{
    backend::frp::api::LONGEST_NAME_BYTES,
    finding::{Code, Fault, Report, quote},
    model::{Hostname, PortList, value},
};

pub fn zone(text: &str) -> Result<(), Fault> {
    Hostname::parse_target(text).map(drop)
}

pub fn ports(report: &mut Report, field: impl Display, written: &[IntOrString]) -> PortList {
    let items = written.iter().enumerate();
    items
        .filter_map(|(index, item)| report.check(format_args!("{field}[{index}]"), PortList::parse_item(item)))
        .collect()
}

/// For a resource that a Service is named after.
pub fn own_name(report: &mut Report) {
    let name = report.object.name.clone();
    if name.len() > LONGEST_NAME_BYTES || !value::is_service_name(&name) {
        let help = format!("use at most {LONGEST_NAME_BYTES} letters, digits and hyphens, and begin with a letter");
        let fault = Fault::new(Code::InvalidName, format!("a Service cannot be named after {}", quote(&name)), help);
        report.add("metadata.name", fault.about(name));
    }
}
