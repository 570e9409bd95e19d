# The study of docs/results.md: every audio feature set on 4QAED (Panda, Malheiro and Paiva 2018),
# with the back ends that need no GPU. Put the dataset in data/4qaed.

datasets:
  4qaed:
    audio: data/4qaed
    labels: data/4qaed/panda_dataset_taffc_metadata.csv
    separator: spectral
    transcriber: contours
    feature_sets:
      - baseline
      - percussion
      - midi
      - midi_percussion
      - baseline_midi_percussion
      - baseline_drums
      - baseline_no_drums
      - all
      - embedding
      - fusion
