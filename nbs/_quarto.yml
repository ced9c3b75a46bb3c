project:
  type: website
  output-dir: _docs

format:
  html:
    theme: cosmo
    toc: true

website:
  title: relnb
  sidebar:
    style: floating
    collapse-level: 1

metadata-files: [sidebar.yml]
