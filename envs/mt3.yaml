# MT3's environment: see docs/mt3.md. conda takes PyTorch's CUDA build where it finds a driver.
# A change of dependencies makes a new environment, and transcribes every song again.
name: merflow-mt3
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python =3.11
  - pytorch =2.10
  - transformers =4.57
  # What merflow's worker imports.
  - av
  - huggingface_hub
  - numpy >=2
  - pydantic >=2.10
  - pysoundfile >=0.13.1
  - soxr-python >=1
  # What mt3-infer requires besides. Left to pip, they would bring a second PyTorch.
  - absl-py
  - einops
  - torchaudio
  - torchvision
  - pip
  - pip:
      - mido >=1.3
      - mt3-infer ==0.2.0
