- id: nodesize
  name: nodesize
  description: Lint the files that define EKS nodes
  language: golang
  # The whole repository, since a pool's class may be in a file that did not change.
  entry: nodesize lint .
  pass_filenames: false
