site_name: pymdr
strict: true
use_directory_urls: false
theme:
  name: readthedocs
  highlightjs: false
hooks: [tools/docs_pages.py]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            docstring_options: { warn_unknown_params: false, warnings: false }
            heading_level: 3
            show_root_heading: true
            show_source: false
nav:
  - index.md
  - Tutorials: [scanpy.md, audit.md, vignette.md]
  - Guide: [explore.md, methods.md, benchmark.md, genes.md, study.md, reports.md, files.md, samples.md, projection.md, preprocessing.md, r.md, conversion.md]
  - Evidence: [performance.md, reproductions.md]
  - Reference: [api.md, architecture.md]
