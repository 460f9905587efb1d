# The kit and Ollama, on any system. From this folder: conda env create -f environment.yml
name: mi9kit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - ollama=*=cpu*
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[dev]
