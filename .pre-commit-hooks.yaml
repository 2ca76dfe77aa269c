# Both are serial: tdlens uses all cores itself, and files of one root share its evaluation.
- id: tdlens
  name: tdlens
  description: Check TableGen files. Builds tdlens with cargo on first use.
  language: script
  entry: scripts/pre-commit-hook
  files: (\.td|(^|/)(opencl-c\.h|tdlens\.toml))$
  require_serial: true

- id: tdlens-system
  name: tdlens
  description: Check TableGen files with the tdlens that is on PATH.
  language: system
  entry: tdlens check --all-roots
  files: (\.td|(^|/)(opencl-c\.h|tdlens\.toml))$
  require_serial: true
