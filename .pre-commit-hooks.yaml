- id: flowrun-validate
  name: flowrun validate
  description: Check every Azkaban and Oozie project of the repository.
  language: golang
  entry: flowrun validate --recursive
  # A change to a script, or a deleted file, can break a definition that did not change.
  pass_filenames: false
  always_run: true
