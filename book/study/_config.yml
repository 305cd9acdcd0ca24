# `mmre replicate` builds a study with this file, as `mmre build` does the book with _config.yml.
title: A study of relative error
author: mmre
only_build_toc_files: true

execute:
  execute_notebooks: "off"
  stderr_output: remove

bibtex_bibfiles:
  - references.bib

html:
  home_page_in_navbar: true

sphinx:
  extra_extensions:
    - mmre.book.site.sphinx_extension
  recursive_update: true
  config:
    html_math_renderer: mathml
    html_theme_options:
      navbar_persistent: []
      # Otherwise every page lists every other, and the time grows with the square of their number.
      collapse_navbar: true
    templates_path: [_templates]
    html_sidebars:
      "**": [navbar-logo.html, search-button-field.html, sbt-sidebar-nav.html]
    html_show_copyright: false
    html_use_index: false
    html_title: A study of relative error
    bibtex_reference_style: author_year
    bibtex_default_style: plain
    # Each tooltip would search the installed packages for its style again.
    bibtex_tooltips: false
    # A data set's name is shown as it was typed.
    smartquotes: false
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
