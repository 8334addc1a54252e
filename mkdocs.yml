site_name: softgrade
site_description: Rewrite English text for a chosen US school grade.
strict: true
use_directory_urls: false # So that the site can be read straight from a folder.
exclude_docs: |
  /building/
  /example/*.md

theme:
  name: material
  font: false # The site fetches nothing from elsewhere.
  features: [navigation.sections, navigation.footer, content.code.copy]

nav:
  - index.md
  - For teachers:
      - teachers/start.md
      - teachers/page.md
      - teachers/terminal.md
  - For researchers:
      - Tutorial: researchers/tutorial.md
      - researchers/method.md
      - researchers/training.md
      - researchers/scoring.md
      - researchers/study.md
      - researchers/results.md
      - researchers/data.md
      - researchers/devices.md
      - researchers/pytorch.md
  - Reference:
      - reference/rewriting.md
      - reference/leveling.md
      - reference/glossary.md
      - reference/formats.md
      - reference/pdf.md
      - reference/models.md
      - reference/python.md
      - reference/web-api.md
      - reference/limits.md
      - reference/speed.md
      - Model cards:
          - T5 large: repository/softgrade/bundled/t5-large/README.md
          - T5: repository/softgrade/bundled/t5/README.md
          - BiLSTM: repository/softgrade/bundled/bilstm/README.md
          - Verifier: repository/softgrade/bundled/verifier/README.md
          - Definitions: repository/softgrade/bundled/definitions/README.md
          - Word grades: repository/softgrade/bundled/word_grades/README.md

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - admonition
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3

hooks:
  - docs/building/repository_files.py

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            extensions: [docs/building/examples.py]
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            separate_signature: true
            members_order: source
            filters: ["!^_"]
            docstring_section_style: list
            docstring_options:
              warn_missing_types: false
