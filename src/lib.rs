//! A Kubernetes operator for Towonel tunnels.
