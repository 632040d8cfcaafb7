//! `lint` and `plan` as a black box, over files in a scratch folder.

mod files;
mod honesty;
mod kinds;
mod kustomize;
mod limits;
mod plan;
mod reports;
mod repositories;
mod rules;
mod support;
mod variables;
