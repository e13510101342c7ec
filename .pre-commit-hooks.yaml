- id: kronos-scan
  name: kronos scan
  description: Find uses of deprecated and absent APIs.
  entry: kronos scan
  language: python
  types_or: [python, jupyter]
  require_serial: true
