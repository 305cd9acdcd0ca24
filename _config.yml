# `mmre build` executes the notebooks into a copy of book/, and builds that with this file.
title: When can MMRE be trusted?
author: the mmre project
copyright: "2027"
only_build_toc_files: true

execute:
  execute_notebooks: "off"
  stderr_output: error

bibtex_bibfiles:
  - references.bib

html:
  home_page_in_navbar: false

sphinx:
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - mmre.book.site.sphinx_extension
  recursive_update: true
  config:
    html_math_renderer: mathml
    html_theme_options:
      navbar_persistent: []
    templates_path: [_templates]
    html_sidebars:
      "**": [navbar-logo.html, search-button-field.html, pdf-link.html, sbt-sidebar-nav.html]
    html_show_copyright: false
    html_use_index: false
    html_title: When can MMRE be trusted?
    bibtex_reference_style: author_year
    bibtex_default_style: plain
    # Each tooltip would search the installed packages for its style again.
    bibtex_tooltips: false
    autodoc_typehints: none
    # Types in docstrings are prose, and must not become cross-references.
    napoleon_use_param: false
    napoleon_use_rtype: false
    napoleon_use_ivar: true
    napoleon_attr_annotations: false
    autodoc_member_order: bysource
    myst_heading_anchors: 3
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
