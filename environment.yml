# In the checkout: micromamba create -f environment.yml && micromamba activate grouplink
name: grouplink
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - jellyfish>=1.2
  - matplotlib-base>=3.10
  - networkx>=3.4
  - numba>=0.62,<0.69
  - pandas>=2.3.3,<3
  - pyarrow>=21
  - scipy>=1.15
  - pip
  - pip:
      - recordlinkage>=0.16
      - snakemake>=9.27,<10
      - --editable .
