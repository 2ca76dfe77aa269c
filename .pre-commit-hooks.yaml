# All are serial: tdlens uses all cores itself, and files of one root share its evaluation.
- id: tdlens
  name: tdlens
  description: Check TableGen files. Builds tdlens on first use.
  language: python
  entry: tdlens check --all-roots
  files: (\.td|(^|/)(opencl-c(-base)?\.h|OpenCLExtensions\.def|tdlens\.toml))$
  require_serial: true

- id: tdlens-system
  name: tdlens
  description: Check TableGen files with the tdlens that is on PATH.
  language: system
  entry: tdlens check --all-roots
  files: (\.td|(^|/)(opencl-c(-base)?\.h|OpenCLExtensions\.def|tdlens\.toml))$
  require_serial: true

- id: tdlens-fmt
  name: tdlens fmt
  description: Format TableGen files. Builds tdlens on first use.
  language: python
  entry: tdlens fmt
  files: \.td$
  require_serial: true

- id: tdlens-fmt-system
  name: tdlens fmt
  description: Format TableGen files with the tdlens that is on PATH.
  language: system
  entry: tdlens fmt
  files: \.td$
  require_serial: true
