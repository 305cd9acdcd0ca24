# Then, in this environment: pip install --no-deps .
name: mmre
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.15
  - pip
  - beautifulsoup4>=4.15
  - docutils>=0.21
  - jinja2>=3.1
  - jupyter_core>=5.9
  - markdown-it-py>=3
  - numpy>=2.5.2
  - pooch>=1.9
  - pybtex>=0.26
  - requests>=2.34
  - rich>=15
  # conda-forge could not supply these versions for Python 3.15.
  - pip:
      - chardet>=7.9
      - ipykernel>=7.4
      - ipython>=9.19
      - jupyter-book>=1.0.4,<2
      - jupyter-client>=8.10
      - jupytext>=1.19
      - latex2mathml>=3.81
      - matplotlib>=3.11.2
      - nbclient>=0.11
      - nbformat>=5.11
      - pandas>=3.0.6
      - papermill>=2.7
      - platformdirs>=4.16
      - pyarrow>=26
      - pypdf>=7.5
      - python-calamine>=0.9
      - scipy>=1.18.1
      - seaborn>=0.13.2
      - statsmodels>=0.15
      - typer>=0.37
