# The main environment, for those who prefer conda. From the checkout:
#   conda env create --file envs/merflow.yaml && conda activate merflow
# pip runs in this folder. It installs the checkout, with the versions that `make` takes.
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
