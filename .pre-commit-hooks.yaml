# The whole project is checked, since a change to one file can cause a finding in another.
- id: fencepost
  name: fencepost
  description: Find overlaps, gaps and dead branches in specs and source code
  entry: fencepost check
  language: python
  pass_filenames: false
