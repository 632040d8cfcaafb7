//! `lint` and `plan` as a black box, over files in a scratch folder.

mod action;
mod argo;
mod charts;
mod cloudflare;
mod cloudflare_import;
mod files;
mod flux;
mod frp;
mod headscale;
mod honesty;
mod kinds;
mod kustomize;
mod layouts;
mod limits;
mod manual;
mod octavia;
mod plan;
mod rendering;
mod reports;
mod repositories;
mod rules;
mod support;
mod values;
mod variables;
