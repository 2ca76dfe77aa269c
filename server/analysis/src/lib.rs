//! Projects, incremental analysis and editor features.
