//! Typed models of DXIL and OpenCL tables, and their rules.
