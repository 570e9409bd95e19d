# The main environment, for those who prefer conda. From the checkout:
#   conda env create --file envs/merflow.yaml
name: merflow
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python =3.11
  - pip
  - pip:
      - --constraint ../constraints.txt
      - --editable ..
