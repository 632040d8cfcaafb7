//! A real Kubernetes control plane and a simulated Towonel, for tests and the demo.
