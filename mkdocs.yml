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
  - Tutorials: [vignette.md, shell.md, audit.md]
  - Questions: [explore.md, differential.md, handover.md, cells.md, benchmark.md, methods.md, genes.md, projection.md, study.md]
  - Guide: [files.md, preprocessing.md, samples.md, reports.md, scanpy.md, r.md, conversion.md]
  - Evidence: [calibration.md, performance.md, reproductions.md]
  - Reference: [api.md, architecture.md]
