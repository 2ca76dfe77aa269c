--- !FileInfo:
  filepath: "root.td"
  includes: "generated"
